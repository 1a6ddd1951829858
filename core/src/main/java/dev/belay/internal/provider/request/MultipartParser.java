package dev.belay.internal.provider.request;

import static dev.belay.internal.provider.request.FormFields.findByte;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Locates the parts of a {@code multipart/form-data} body (RFC 7578) without copying them. */
final class MultipartParser {
  private static final int MAX_HEADER_LINE_BYTES = 2048;
  private static final String DISPOSITION = "Content-Disposition:";
  private static final Pattern PARAMETER =
      Pattern.compile(";\\s*+([\\w*-]++)\\s*+=\\s*+(?:\"([^\"]*+)\"|([^;\\s]*+))");

  private MultipartParser() {}

  /**
   * Returns the content of each part by field name, or null if {@code body} is not multipart. An
   * unterminated part is omitted. The map is empty if there are more than {@link
   * FormParser#MAX_FIELDS} parts.
   */
  static @Nullable Map<String, List<ByteRange>> findParts(
      byte[] body, @Nullable String contentType) {
    byte[] delimiter = getDelimiter(body, contentType);
    int lineStart = delimiter == null ? body.length : findDelimiter(body, delimiter, 0);
    if (delimiter == null || lineStart == body.length) {
      return null;
    }
    var parts = new HashMap<String, List<ByteRange>>();
    for (int partCount = 0; !isCloseDelimiter(body, lineStart + delimiter.length); partCount++) {
      int start = findNextLine(body, lineStart);
      lineStart = findDelimiter(body, delimiter, start);
      if (lineStart == body.length) {
        break;
      }
      if (partCount == FormParser.MAX_FIELDS) {
        return Map.of();
      }
      addPart(body, new ByteRange(start, lineStart), parts);
    }
    return Collections.unmodifiableMap(parts);
  }

  /**
   * Reads the boundary from {@code contentType}, or from the body's first line if the content type
   * has none.
   */
  private static byte @Nullable [] getDelimiter(byte[] body, @Nullable String contentType) {
    String boundary = contentType == null ? null : findParameter(contentType, "boundary");
    if (boundary != null) {
      return ("--" + boundary).getBytes(ISO_8859_1);
    }
    if (body.length < 3 || body[0] != '-' || body[1] != '-') {
      return null;
    }
    int end = findByte(body, '\n', 0, Math.min(body.length, MAX_HEADER_LINE_BYTES));
    return new String(body, 0, end, ISO_8859_1).stripTrailing().getBytes(ISO_8859_1);
  }

  /** Returns the offset of the next delimiter line from {@code start}, or the body's length. */
  private static int findDelimiter(byte[] body, byte[] delimiter, int start) {
    for (int lineStart = start;
        lineStart < body.length;
        lineStart = findNextLine(body, lineStart)) {
      int end = lineStart + delimiter.length;
      if (end < body.length
          && Arrays.equals(body, lineStart, end, delimiter, 0, delimiter.length)
          && (Character.isWhitespace(body[end]) || isCloseDelimiter(body, end))) {
        return lineStart;
      }
    }
    return body.length;
  }

  private static boolean isCloseDelimiter(byte[] body, int boundaryEnd) {
    return boundaryEnd + 1 < body.length
        && body[boundaryEnd] == '-'
        && body[boundaryEnd + 1] == '-';
  }

  /**
   * Adds the range of the part's content to {@code parts} under its field name. {@code part} spans
   * the headers, a blank line, the content and the line break before the next delimiter.
   */
  private static void addPart(byte[] body, ByteRange part, Map<String, List<ByteRange>> parts) {
    String name = null;
    for (int lineStart = part.start(); lineStart < part.end(); ) {
      int nextLineStart = findNextLine(body, lineStart);
      int length = findEndBeforeLineBreak(body, lineStart, nextLineStart) - lineStart;
      if (length == 0) {
        if (name != null) {
          parts
              .computeIfAbsent(name, _ -> new ArrayList<>(1))
              .add(
                  new ByteRange(
                      nextLineStart, findEndBeforeLineBreak(body, nextLineStart, part.end())));
        }
        return;
      }
      String header = new String(body, lineStart, Math.min(length, MAX_HEADER_LINE_BYTES), UTF_8);
      if (header.regionMatches(true, 0, DISPOSITION, 0, DISPOSITION.length())) {
        name = findParameter(header, "name");
      }
      lineStart = nextLineStart;
    }
  }

  private static @Nullable String findParameter(String header, String name) {
    Matcher matcher = PARAMETER.matcher(header);
    while (matcher.find()) {
      if (matcher.group(1).equalsIgnoreCase(name)) {
        return matcher.group(2) != null ? matcher.group(2) : matcher.group(3);
      }
    }
    return null;
  }

  private static int findNextLine(byte[] body, int start) {
    return Math.min(body.length, findByte(body, '\n', start, body.length) + 1);
  }

  /** Returns {@code end} minus one trailing CRLF or LF, and at least {@code start}. */
  private static int findEndBeforeLineBreak(byte[] body, int start, int end) {
    int stripped = end > start && body[end - 1] == '\n' ? end - 1 : end;
    return stripped > start && body[stripped - 1] == '\r' ? stripped - 1 : stripped;
  }
}
