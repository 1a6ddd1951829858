package dev.belay.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.text.PercentEncoding;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A request from API Gateway, in payload format 1 or 2, or from a function URL. */
record ApiGatewayEvent(String path, Request request) {
  static ApiGatewayEvent parse(JsonNode event) {
    JsonNode requestContext = event.path("requestContext");
    if (requestContext.has("http")) {
      return new ApiGatewayEvent(
          event.path("rawPath").asString(""),
          new Request(
              requestContext.path("http").path("method").asString(""),
              getNonEmptyTextOrNull(event.path("rawQueryString")),
              Headers.copyOf(toEntries(event.path("headers"))),
              decodeBody(event),
              getNonEmptyTextOrNull(requestContext.path("http").path("sourceIp"))));
    }
    if (!event.has("httpMethod")) {
      throw new IllegalArgumentException(
          "This is not an API Gateway proxy event. For a schedule, the handler is "
              + LambdaSweep.class.getName()
              + ".");
    }
    return new ApiGatewayEvent(
        event.path("path").asString(""),
        new Request(
            event.path("httpMethod").asString(""),
            formatQuery(
                toEntries(
                    selectNonEmptyField(
                        event, "multiValueQueryStringParameters", "queryStringParameters"))),
            Headers.copyOf(toEntries(selectNonEmptyField(event, "multiValueHeaders", "headers"))),
            decodeBody(event),
            getNonEmptyTextOrNull(requestContext.path("identity").path("sourceIp"))));
  }

  /** Returns the Lambda proxy response, which is the same in both payload formats. */
  static Map<String, Object> formatResponse(Answer response) {
    var headers = new LinkedHashMap<String, String>();
    response.headers().forEach(headers::put);
    return Map.of(
        "statusCode",
        response.status(),
        "headers",
        headers,
        "body",
        new String(response.body(), UTF_8),
        "isBase64Encoded",
        false);
  }

  private static byte[] decodeBody(JsonNode event) {
    String body = Objects.requireNonNullElse(getNonEmptyTextOrNull(event.path("body")), "");
    return event.path("isBase64Encoded").asBoolean(false)
        ? Base64.getDecoder().decode(body)
        : body.getBytes(UTF_8);
  }

  /**
   * Rebuilds the query string. Format 1 has only decoded parameters, so the original encoding is
   * lost.
   */
  private static @Nullable String formatQuery(List<Map.Entry<String, String>> parameters) {
    return parameters.isEmpty()
        ? null
        : parameters.stream()
            .map(parameter ->
                encodeQueryComponent(parameter.getKey())
                    + "="
                    + encodeQueryComponent(parameter.getValue()))
            .collect(Collectors.joining("&"));
  }

  private static String encodeQueryComponent(String text) {
    return PercentEncoding.encode(
        text,
        character ->
            character < 128
                && (Character.isLetterOrDigit(character) || "-._~".indexOf(character) >= 0));
  }

  private static JsonNode selectNonEmptyField(
      JsonNode event, String preferredField, String fallbackField) {
    return event.path(preferredField).isEmpty()
        ? event.path(fallbackField)
        : event.path(preferredField);
  }

  private static List<Map.Entry<String, String>> toEntries(JsonNode object) {
    var entries = new ArrayList<Map.Entry<String, String>>();
    for (var entry : object.properties()) {
      for (JsonNode value :
          entry.getValue().isArray() ? entry.getValue() : List.of(entry.getValue())) {
        entries.add(
            Map.entry(
                entry.getKey(), Objects.requireNonNullElse(getNonEmptyTextOrNull(value), "")));
      }
    }
    return entries;
  }

  private static @Nullable String getNonEmptyTextOrNull(JsonNode node) {
    return node.isString() && !node.asString().isEmpty() ? node.asString() : null;
  }
}
