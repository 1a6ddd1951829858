package dev.belay.routing.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.script.Script;
import dev.belay.internal.script.ScriptException;
import dev.belay.internal.text.LogSanitizer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;

/** Validates what a script returned, and takes the missing fields from its input. */
final class OutputDecoder {
  private static final Set<String> METHODS = Set.of("POST", "PUT", "PATCH");
  private static final Pattern HEADER_NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\p{Cntrl}&&[^\\t]]");
  private static final int MAX_QUOTED_LENGTH = 64;

  private final Script.Input input;
  private final GuestResult result;

  private OutputDecoder(Script.Input input, GuestResult result) {
    this.input = input;
    this.result = result;
  }

  /** Decodes {@code result}. {@code inputPayloadJson} is the payload as the guest received it. */
  static Script.Output decode(Script.Input input, String inputPayloadJson, GuestResult result)
      throws ScriptException {
    var decoder = new OutputDecoder(input, result);
    Map<String, String> headers = decoder.decodeHeaders();
    return new Script.Output(
        decoder.decodeMethod(),
        decoder.decodeUrl(),
        headers,
        result
            .fields()
            .path("assignedHeaderNames")
            .valueStream()
            .map(name -> name.stringValue(""))
            .filter(headers::containsKey)
            .collect(Collectors.toUnmodifiableSet()),
        decoder.decodePayload(inputPayloadJson),
        result.fields().path("cancel").booleanValue(false),
        result.logLines());
  }

  /** Describes fields that are too large even to be decoded. */
  static ScriptException createOversizedFieldsException(List<String> logLines) {
    return new ScriptException(
        "the returned webhook exceeds the header size limit of %s or the URL length limit of %d"
            .formatted(
                ScriptLimits.formatSize(ScriptLimits.MAX_HEADER_BYTES),
                ScriptLimits.MAX_URL_LENGTH),
        logLines);
  }

  private String decodeMethod() throws ScriptException {
    String method = result.fields().path("method").stringValue(input.method());
    if (method.equals(input.method())) {
      return method;
    }
    String upperCaseMethod = method.toUpperCase(Locale.ROOT);
    if (!METHODS.contains(upperCaseMethod)) {
      throw createException("webhook.method must be POST, PUT or PATCH, but is " + quote(method));
    }
    return upperCaseMethod;
  }

  private String decodeUrl() throws ScriptException {
    String url = result.fields().path("url").stringValue(input.url());
    if (url.length() > ScriptLimits.MAX_URL_LENGTH && !url.equals(input.url())) {
      throw createException(
          "webhook.url exceeds the URL length limit of " + ScriptLimits.MAX_URL_LENGTH);
    }
    return url;
  }

  /** A null value removes a header. Of two names that differ only in case, the later one wins. */
  private Map<String, String> decodeHeaders() throws ScriptException {
    if (!result.fields().has("headers")) {
      return input.headers();
    }
    var headers = new LinkedHashMap<String, String>();
    var namesIgnoringCase = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    int changedCount = 0;
    int changedBytes = 0;
    for (Map.Entry<String, JsonNode> header : result.fields().path("headers").properties()) {
      String name = header.getKey();
      headers.remove(namesIgnoringCase.put(name, name));
      if (header.getValue().isNull()) {
        continue;
      }
      if (header.getValue().isContainer()) {
        throw createException("header " + quote(name) + " must be a string, but is an object");
      }
      String value = header.getValue().asString();
      if (!value.equals(input.headers().get(name))) {
        validateHeader(name, value);
        changedCount++;
        changedBytes += name.length() + value.getBytes(UTF_8).length;
      }
      headers.put(name, value);
    }
    if (changedCount > ScriptLimits.MAX_HEADER_COUNT) {
      throw createException(
          "webhook.headers exceeds the header count limit of " + ScriptLimits.MAX_HEADER_COUNT);
    }
    if (changedBytes > ScriptLimits.MAX_HEADER_BYTES) {
      throw createException(
          "webhook.headers exceeds the header size limit of "
              + ScriptLimits.formatSize(ScriptLimits.MAX_HEADER_BYTES));
    }
    return Collections.unmodifiableMap(headers);
  }

  private void validateHeader(String name, String value) throws ScriptException {
    if (!HEADER_NAME.matcher(name).matches()) {
      throw createException(quote(name) + " is not a valid header name");
    }
    if (CONTROL_CHARACTER.matcher(value).find()) {
      throw createException(
          "header " + quote(name) + " contains a line break or another control character");
    }
  }

  private @Nullable String decodePayload(String inputPayloadJson) throws ScriptException {
    if (result.payloadJson() == null) {
      return null;
    }
    String payloadJson;
    try {
      if (PayloadComparator.isUnchanged(inputPayloadJson, result.payloadJson())) {
        return null;
      }
      payloadJson = DecimalLiterals.restoreLiterals(inputPayloadJson, result.payloadJson());
    } catch (StreamConstraintsException exception) {
      throw ScriptLimits.createPayloadDepthException("the returned payload", result.logLines());
    }
    if (payloadJson.length() > ScriptLimits.MAX_PAYLOAD_BYTES) {
      throw ScriptLimits.createPayloadSizeException("the returned payload", result.logLines());
    }
    return payloadJson;
  }

  private static String quote(String text) {
    return '"' + LogSanitizer.sanitize(text, MAX_QUOTED_LENGTH) + '"';
  }

  private ScriptException createException(String message) {
    return new ScriptException(message, result.logLines(), /* hasScriptText= */ true);
  }
}
