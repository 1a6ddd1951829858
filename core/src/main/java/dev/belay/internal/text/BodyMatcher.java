package dev.belay.internal.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether a body contains a text, ignoring case: as it is stored, or after up to {@link
 * #MAX_DECODING_DEPTH} levels of JSON escapes, percent encoding, XML entities and Base64 are
 * decoded in any order. The content type is ignored, because senders mislabel bodies and nest one
 * format in another. Thread-safe.
 *
 * <p>Bytes are held in <em>byte strings</em>, which have one ISO 8859-1 character for each byte, so
 * that the JDK's vectorized {@code indexOf} skips the bytes between escape sequences.
 */
public final class BodyMatcher {
  /** Enough for a percent-encoded URL in a JSON document in a JSON string. */
  private static final int MAX_DECODING_DEPTH = 3;

  /** A larger body is searched in overlapping windows of this size, in constant memory. */
  static final int WINDOW_BYTES = 256 << 10;

  /**
   * The overlap of two windows for each UTF-16 code unit of the text. Three UTF-8 bytes that are
   * percent-encoded three times take 21 bytes, and an escape in three JSON strings takes 9.
   */
  private static final int OVERLAP_BYTES_PER_CHAR = 64;

  /** The highest valid {@code max-body}, which bounds every body that ingestion inflated. */
  private static final long MAX_INFLATED_BYTES = 1L << 30;

  /**
   * The outcome of a test.
   *
   * @param searchedBytes the number of bytes that were searched, after decompression
   */
  public record Result(boolean isMatch, long searchedBytes) {}

  private interface Decoder {
    /** Decodes one level of an encoding. Returns null if that cannot reveal a match. */
    @Nullable String decode(String bytes);
  }

  private final List<CaseFoldedPattern> patterns;
  private final EscapeDecoder escapeDecoder = new EscapeDecoder(this::isInText);
  private final List<Decoder> decoders = new ArrayList<>();
  private final int overlapBytes;

  /** {@code text} must not be empty. */
  public BodyMatcher(String text) {
    // Copied text often has invisible format characters, such as direction marks.
    patterns =
        Stream.of(text, text.replaceAll("\\p{Cf}", "").strip())
            .filter(variant -> !variant.isEmpty())
            .flatMap(variant ->
                Stream.of(
                    variant,
                    Normalizer.normalize(variant, Normalizer.Form.NFC),
                    Normalizer.normalize(variant, Normalizer.Form.NFD)))
            .distinct()
            .map(CaseFoldedPattern::new)
            .toList();
    int minMatchBytes =
        patterns.stream().mapToInt(CaseFoldedPattern::getMinMatchBytes).min().orElseThrow();
    decoders.add(escapeDecoder::decodeJson);
    decoders.add(escapeDecoder::decodePercent);
    decoders.add(escapeDecoder::decodeEntities);
    decoders.add(bytes -> Base64TextExtractor.extractText(bytes, minMatchBytes));
    if (isInText(' ')) {
      decoders.add(this::decodeForm);
    }
    overlapBytes = Math.min(WINDOW_BYTES / 2, (text.length() + 16) * OVERLAP_BYTES_PER_CHAR);
  }

  /** Searches a body that is in memory. */
  public Result match(byte[] body) {
    return body.length <= WINDOW_BYTES && !hasGzipHeader(body)
        ? new Result(isFoundIn(new String(body, ISO_8859_1), 0), body.length)
        : match(new ByteArrayInputStream(body));
  }

  /**
   * Searches a body up to its first match. A gzip body is inflated, and one that is truncated or
   * corrupt is searched up to the error.
   *
   * @param body must report a read failure with an unchecked exception
   */
  public Result match(InputStream body) {
    var input = new PushbackInputStream(body, 3);
    try {
      byte[] header = input.readNBytes(3);
      input.unread(header);
      try (InputStream content = hasGzipHeader(header) ? new GZIPInputStream(input) : input) {
        return matchWindows(content);
      }
    } catch (IOException _) {
      return new Result(false, 0);
    }
  }

  private Result matchWindows(InputStream content) {
    var window = new StringBuilder();
    byte[] buffer = new byte[4 << 10];
    long searchedBytes = 0;
    while (true) {
      int readBytes = readOrEnd(content, buffer);
      boolean isLastWindow = readBytes < 0 || searchedBytes >= MAX_INFLATED_BYTES;
      if (!isLastWindow) {
        window.append(new String(buffer, 0, readBytes, ISO_8859_1));
        searchedBytes += readBytes;
      }
      if (isLastWindow || window.length() >= WINDOW_BYTES) {
        boolean isMatch = isFoundIn(window.toString(), 0);
        if (isMatch || isLastWindow) {
          return new Result(isMatch, searchedBytes);
        }
        window.delete(0, window.length() - overlapBytes);
      }
    }
  }

  /** Returns the number of bytes read, or -1 at the end of {@code content} or of its valid part. */
  private static int readOrEnd(InputStream content, byte[] buffer) {
    try {
      return content.read(buffer);
    } catch (IOException _) {
      return -1;
    }
  }

  private boolean isFoundIn(String bytes, int depth) {
    for (CaseFoldedPattern pattern : patterns) {
      if (pattern.isFoundIn(bytes)) {
        return true;
      }
    }
    if (depth < MAX_DECODING_DEPTH) {
      for (Decoder decoder : decoders) {
        String decodedBytes = decoder.decode(bytes);
        if (decodedBytes != null && isFoundIn(decodedBytes, depth + 1)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Decodes percent encoding in which a plus sign is a space. */
  private @Nullable String decodeForm(String bytes) {
    if (bytes.indexOf('+') < 0) {
      return null;
    }
    String bytesWithSpaces = bytes.replace('+', ' ');
    return Objects.requireNonNullElse(
        escapeDecoder.decodePercent(bytesWithSpaces), bytesWithSpaces);
  }

  private boolean isInText(int codePoint) {
    for (CaseFoldedPattern pattern : patterns) {
      if (pattern.hasCodePoint(codePoint)) {
        return true;
      }
    }
    return false;
  }

  /** Tests for the magic number and the deflate method of RFC 1952. */
  private static boolean hasGzipHeader(byte[] bytes) {
    return bytes.length >= 3 && bytes[0] == 0x1f && bytes[1] == (byte) 0x8b && bytes[2] == 8;
  }
}
