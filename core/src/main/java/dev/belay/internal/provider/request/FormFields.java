package dev.belay.internal.provider.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An index of a URL-encoded or multipart body. A value is decoded only when it is requested. */
final class FormFields {
  private static final FormFields EMPTY = new FormFields(new byte[0], Map.of(), false);
  private static final int MAX_NAME_BYTES = 1024;

  private final byte[] body;
  private final Map<String, List<ByteRange>> rangesByName;
  private final boolean urlEncoded;

  private FormFields(byte[] body, Map<String, List<ByteRange>> rangesByName, boolean urlEncoded) {
    this.body = body;
    this.rangesByName = rangesByName;
    this.urlEncoded = urlEncoded;
  }

  /**
   * Indexes {@code body}. JSON, XML and plain text have no fields regardless of {@code
   * contentType}, so that a URL inside them is never parsed as a form.
   */
  static FormFields parse(byte[] body, @Nullable String contentType) {
    if (JsonStreams.startsWithObjectOrArray(body)) {
      return EMPTY;
    }
    Map<String, List<ByteRange>> parts = MultipartParser.findParts(body, contentType);
    if (parts != null) {
      return new FormFields(body, parts, false);
    }
    return startsWithFieldName(body)
        ? new FormFields(body, indexUrlEncodedFields(body), true)
        : EMPTY;
  }

  List<String> getValues(String name) {
    return rangesByName.getOrDefault(name, List.of()).stream()
        .map(range -> new String(decode(range), UTF_8))
        .toList();
  }

  /** Returns the range of the first value of the field {@code name}, or null if it is absent. */
  @Nullable ByteRange findFirstValueRange(String name) {
    List<ByteRange> values = rangesByName.get(name);
    return values == null ? null : values.getFirst();
  }

  byte[] decode(ByteRange range) {
    return urlEncoded ? PercentDecoder.decode(body, range) : range.copyFrom(body);
  }

  /** Returns a copy of the body that has {@code value}, encoded, at {@code range}. */
  byte[] replaceValue(ByteRange range, byte[] value) {
    byte[] encoded =
        urlEncoded
            ? URLEncoder.encode(new String(value, ISO_8859_1), ISO_8859_1).getBytes(ISO_8859_1)
            : value;
    return ByteBuffer.allocate(body.length - range.getLength() + encoded.length)
        .put(body, 0, range.start())
        .put(encoded)
        .put(body, range.end(), body.length - range.end())
        .array();
  }

  private static boolean startsWithFieldName(byte[] body) {
    for (int i = 0; i < body.length && body[i] != '=' && body[i] != '&'; i++) {
      if ((body[i] & 0xFF) <= ' ' || "<>\"?,".indexOf(body[i]) >= 0) {
        return false;
      }
    }
    return true;
  }

  private static Map<String, List<ByteRange>> indexUrlEncodedFields(byte[] body) {
    var pairs = new HashMap<String, List<ByteRange>>();
    int pairCount = 0;
    for (int start = 0; start < body.length; ) {
      if (++pairCount > FormParser.MAX_FIELDS) {
        return Map.of();
      }
      int end = findByte(body, '&', start, body.length);
      int equalsIndex = findByte(body, '=', start, end);
      if (equalsIndex - start <= MAX_NAME_BYTES) {
        String name =
            new String(PercentDecoder.decode(body, new ByteRange(start, equalsIndex)), UTF_8);
        pairs
            .computeIfAbsent(name, _ -> new ArrayList<>(1))
            .add(new ByteRange(Math.min(equalsIndex + 1, end), end));
      }
      start = end + 1;
    }
    return Collections.unmodifiableMap(pairs);
  }

  /**
   * Returns the first index of {@code value} from {@code start} to {@code end}, or {@code end} if
   * it is absent.
   */
  static int findByte(byte[] bytes, char value, int start, int end) {
    int index = start;
    while (index < end && bytes[index] != value) {
      index++;
    }
    return index;
  }
}
