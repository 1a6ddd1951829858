package dev.belay.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.request.ValueTemplate;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A template for the response that a provider requires.
 *
 * @param jsonFields the string fields of a JSON object, which is sent instead of {@code body} if
 *     there are any
 */
public record ResponseTemplate(
    int status,
    Map<String, ValueTemplate> headers,
    ValueTemplate body,
    Map<String, ValueTemplate> jsonFields) {
  public Answer render(Function<ValueLocation, @Nullable String> valueResolver) {
    var jsonObject = JsonNodeFactory.instance.objectNode();
    jsonFields.forEach((name, value) -> jsonObject.put(name, value.render(valueResolver)));
    String bodyText = jsonFields.isEmpty() ? body.render(valueResolver) : jsonObject.toString();
    // The response may echo the sender's text, which a browser must not render as HTML.
    Headers responseHeaders = Headers.of("X-Content-Type-Options", "nosniff");
    if (!bodyText.isEmpty()) {
      responseHeaders =
          responseHeaders.with(
              "Content-Type", jsonFields.isEmpty() ? "text/plain" : "application/json");
    }
    for (var header : headers.entrySet()) {
      responseHeaders =
          responseHeaders.with(
              header.getKey(), LogSanitizer.sanitize(header.getValue().render(valueResolver)));
    }
    return new Answer(status, responseHeaders, bodyText.getBytes(UTF_8));
  }

  public Stream<ValueLocation> streamLocations() {
    return Stream.of(headers.values(), List.of(body), jsonFields.values())
        .flatMap(Collection::stream)
        .flatMap(template -> template.locations().stream());
  }
}
