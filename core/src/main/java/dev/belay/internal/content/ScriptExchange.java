package dev.belay.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.provider.request.JsonStreams;
import dev.belay.internal.script.Script;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Target;
import dev.belay.spi.Transform;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Converts one event to a script's argument, and the script's result to the request to send. It
 * throws {@link ContentException} if either is unusable.
 */
final class ScriptExchange {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final Pattern FORM_TEXT = Pattern.compile("[^\\s=]++=\\S*+");

  private final Event event;
  private final Target target;
  private final SourceFormat format;
  private final Script.Input input;
  private final boolean isTextBody;
  private final boolean isFormBody;

  ScriptExchange(Event event, Target target, SourceFormat format, Map<String, String> env) {
    this.event = event;
    this.target = target;
    this.format = format;
    Payload payload = event.payload();
    var body = new DecodedBody(payload, format);
    int documentBytes = body.getDocument().length;
    if (documentBytes > Script.MAX_PAYLOAD_BYTES) {
      throw new ContentException(
          "the body has %d bytes, over a script's limit of %d MB"
              .formatted(documentBytes, Script.MAX_PAYLOAD_BYTES >> 20));
    }
    isFormBody = body.isForm();
    isTextBody = documentBytes > 0 && !isFormBody && !DecodedBody.isJson(body.getDocument());
    input =
        new Script.Input(
            payload.method(),
            target instanceof HttpReceiver http ? http.url().formatWithoutCredentials() : "",
            ContentHeaders.toMap(payload.headers()),
            formatPayload(body),
            event.type(),
            env);
  }

  /** Returns the heap for the input as text, and for the largest output. */
  static long estimateMemoryBytes(int contentBytes) {
    return 2L * Math.min(contentBytes, Script.MAX_PAYLOAD_BYTES) + Script.MAX_PAYLOAD_BYTES;
  }

  private String formatPayload(DecodedBody body) {
    if (body.getDocument().length == 0) {
      return "null";
    }
    if (body.isForm()) {
      return JsonMapper.shared().writeValueAsString(body.parseForm());
    }
    return isTextBody
        ? JsonMapper.shared().writeValueAsString(body.decodeText())
        : body.decodeText();
  }

  Script.Input getInput() {
    return input;
  }

  Transform.Result applyOutput(Script.Output output) {
    var scriptHeaders = new ScriptHeaders(input.headers(), output, target);
    Headers headers = scriptHeaders.removeDeletedHeaders(event.payload().headers(), format);
    byte[] body = event.payload().body();
    String method = output.method();
    if (output.payloadJson() != null) {
      // Many servers ignore or reject a body in these requests.
      method = method.equals("GET") || method.equals("HEAD") ? "POST" : method;
      boolean isString = output.payloadJson().startsWith("\"");
      body =
          (isString
                  ? JsonMapper.shared().readValue(output.payloadJson(), String.class)
                  : output.payloadJson())
              .getBytes(UTF_8);
      checkContentType(isString, scriptHeaders.getSetHeaders().getFirst(CONTENT_TYPE));
      headers =
          ContentHeaders.removeBodyHeaders(headers, format)
              .with(CONTENT_TYPE, selectContentType(body, isString));
    }

    Target newTarget = target;
    if (target instanceof HttpReceiver http) {
      newTarget =
          ScriptUrlRewriter.rewriteTarget(
              http,
              output.url().equals(input.url()) ? null : output.url(),
              scriptHeaders.getSetHeaders(),
              input.env().values());
    } else if (output.url().equals(input.url())) {
      headers = ScriptHeaders.overrideHeaders(headers, scriptHeaders.getSetHeaders());
    } else {
      throw new ContentException("the script set url, but the destination has no URL");
    }
    if (RewrittenHttpTarget.isOtherOrigin(newTarget)) {
      // With the provider's signature or token, that host could send events to the destination.
      headers =
          ContentHeaders.removeSignature(headers, format).without(HttpTarget::isCredentialName);
    }
    var payload =
        new Payload(method, event.payload().path(), event.payload().query(), headers, body);
    var newEvent =
        new Event(
            event.source(),
            event.tenant(),
            event.type(),
            event.key(),
            event.providerEventId(),
            event.receivedAt(),
            event.occurredAt(),
            event.traceparent(),
            payload);
    if (output.payloadJson() != null) {
      newEvent =
          RemovedKeyFilter.clearRemovedKey(newEvent, target, input.payloadJson().getBytes(UTF_8));
    }
    return new Transform.Result.Transformed(newEvent, newTarget, output.logLines());
  }

  private static void checkContentType(boolean isString, @Nullable String scriptContentType) {
    if (!isString
        && scriptContentType != null
        && DecodedBody.hasMediaType(scriptContentType, DecodedBody.FORM_TYPE)) {
      throw new ContentException(
          "the script set the Content-Type of a form, so payload must be a URL-encoded string");
    }
  }

  /** A string is sent as its text, which keeps the media type of a form, or of text such as XML. */
  private String selectContentType(byte[] body, boolean isString) {
    if (!isString
        || (JsonStreams.startsWithObjectOrArray(body) && !isTextBody && DecodedBody.isJson(body))) {
      return "application/json";
    }
    if (isFormBody && FORM_TEXT.matcher(new String(body, UTF_8)).matches()) {
      return DecodedBody.FORM_TYPE;
    }
    String oldType = isTextBody ? input.headers().get(CONTENT_TYPE) : null;
    return (oldType == null ? "text/plain" : oldType.replaceFirst("\\s*;.*", ""))
        + "; charset=utf-8";
  }
}
