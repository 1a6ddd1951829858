package dev.belay.server.http;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Page;
import dev.belay.model.Rate;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/**
 * Maps model records to the JSON of the admin API, with snake_case names, ids as strings, and
 * explicit nulls.
 */
public final class AdminJsonMapper {
  public static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .addMixIn(BulkAction.class, BulkActionMixin.class)
          .addMixIn(EventDetails.class, EventDetailsMixin.class)
          .addMixIn(Page.class, PageMixin.class)
          .addModule(
              new SimpleModule()
                  .addSerializer(EventId.class, ToStringSerializer.instance)
                  .addSerializer(DeliveryId.class, ToStringSerializer.instance)
                  .addSerializer(Rate.class, ToStringSerializer.instance)
                  .addSerializer(Headers.class, new HeadersSerializer())
                  .addDeserializer(
                      EventId.class,
                      new TreeDeserializer<>(json -> EventId.parse(json.asString()).orElseThrow()))
                  .addDeserializer(
                      DeliveryId.class,
                      new TreeDeserializer<>(
                          json -> DeliveryId.parse(json.asString()).orElseThrow()))
                  .addDeserializer(
                      Headers.class, new TreeDeserializer<>(AdminJsonMapper::parseHeaders)))
          .build();

  private AdminJsonMapper() {}

  public static Response toResponse(int status, Object value) {
    return Response.of(status, "application/json", MAPPER.writeValueAsBytes(value));
  }

  /** Returns a response in the format that all errors of the admin API use. */
  public static Response toErrorResponse(int status, String message) {
    return toResponse(status, new ErrorBody(formatErrorCode(status), message));
  }

  /** Returns a 400 response that also lists each of {@code errors}. */
  public static Response toValidationErrorResponse(List<String> errors) {
    return toResponse(
        400, new ValidationErrorBody(formatErrorCode(400), String.join(" ", errors), errors));
  }

  private static String formatErrorCode(int status) {
    String reason = HttpResponseStatus.valueOf(status).reasonPhrase();
    return reason.toLowerCase(Locale.ROOT).replace(' ', '-');
  }

  private static Headers parseHeaders(JsonNode array) {
    return Headers.copyOf(
        array
            .valueStream()
            .map(header ->
                Map.entry(header.path("name").asString(), header.path("value").asString()))
            .toList());
  }

  record ErrorBody(String error, String message) {}

  record ValidationErrorBody(String error, String message, List<String> errors) {}

  interface BulkActionMixin {
    @JsonSerialize(using = ToStringSerializer.class)
    @Nullable Long id();
  }

  /** Only a search sets these, and its response has a record of its own. */
  @JsonIgnoreProperties({"previous", "scan"})
  interface PageMixin {}

  interface EventDetailsMixin {
    @JsonUnwrapped
    EventSummary event();
  }

  private static final class TreeDeserializer<T> extends ValueDeserializer<T> {
    private final Function<JsonNode, T> converter;

    TreeDeserializer(Function<JsonNode, T> converter) {
      this.converter = converter;
    }

    @Override
    public T deserialize(JsonParser parser, DeserializationContext context) {
      return converter.apply(context.readTree(parser));
    }
  }

  /** Serializes headers as an array, because names may repeat. */
  private static final class HeadersSerializer extends ValueSerializer<Headers> {
    @Override
    public void serialize(Headers headers, JsonGenerator generator, SerializationContext context) {
      generator.writeStartArray();
      headers.forEach((name, value) ->
          generator
              .writeStartObject()
              .writeStringProperty("name", name)
              .writeStringProperty("value", value)
              .writeEndObject());
      generator.writeEndArray();
    }
  }
}
