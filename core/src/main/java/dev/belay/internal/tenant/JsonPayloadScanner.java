package dev.belay.internal.tenant;

import java.util.Arrays;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** Validates and slices JSON payloads without decoding their values. */
public final class JsonPayloadScanner {
  // Has no limits on number, name or string length: no value is converted, so parsing time is
  // linear in the document's size. Hash collisions between property names are not an error.
  private static final JsonFactory SHARED_FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /**
   * A factory caches the property names that it has parsed, so only documents up to this size use
   * {@code SHARED_FACTORY}. A larger document uses a copy.
   */
  private static final int MAX_BYTES_FOR_SHARED_FACTORY = 4096;

  private JsonPayloadScanner() {}

  public static JsonParser createParser(byte[] json) {
    return (json.length <= MAX_BYTES_FOR_SHARED_FACTORY ? SHARED_FACTORY : SHARED_FACTORY.copy())
        .createParser(ObjectReadContext.empty(), json);
  }

  /** Skips the object or array at the current token, and returns its bytes. */
  public static byte[] sliceCurrentValue(JsonParser parser, byte[] json) {
    int startOffset = (int) parser.currentTokenLocation().getByteOffset();
    return Arrays.copyOfRange(
        json, startOffset, (int) parser.skipChildren().currentLocation().getByteOffset());
  }

  /**
   * Returns whether {@code json} is a single JSON object or array in UTF-8, with no byte order
   * mark.
   */
  public static boolean isValidPayload(byte[] json) {
    try (JsonParser parser = createParser(json)) {
      JsonToken firstToken = parser.nextToken();
      return firstToken != null
          && firstToken.isStructStart()
          && json[0] > 0
          && parser.currentTokenLocation().getByteOffset() >= 0
          && parser.skipChildren().nextToken() == null;
    } catch (JacksonException exception) {
      return false;
    }
  }
}
