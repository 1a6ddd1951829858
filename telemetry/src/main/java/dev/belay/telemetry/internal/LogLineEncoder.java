package dev.belay.telemetry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.text.LogSanitizer;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one log line at a time as JSON or plain text, into a reusable buffer. Not thread-safe.
 *
 * <p>This is about 3 microseconds per line faster than formatting a map with Jackson. For
 * comparison, processing an event takes about 100 microseconds and logs two lines. Values are
 * escaped, so that a value cannot end the line or send control sequences to a terminal.
 */
final class LogLineEncoder {
  private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(UTF_8);

  private final boolean json;
  private byte[] buffer = new byte[1024];
  private int length;
  private long cachedEpochSecond = Long.MIN_VALUE;
  private byte[] cachedTimePrefix = {};

  LogLineEncoder(boolean json) {
    this.json = json;
  }

  LogLineEncoder startLine(long timestampMillis, String level) {
    if (timestampMillis / 1000 != cachedEpochSecond) {
      cachedEpochSecond = timestampMillis / 1000;
      String time = Instant.ofEpochSecond(cachedEpochSecond).toString().replace('Z', '.');
      cachedTimePrefix = (json ? "{\"time\":\"" + time : time).getBytes(UTF_8);
    }
    length = 0;
    appendBytes(cachedTimePrefix);
    appendDigits(timestampMillis % 1000, 3);
    appendAscii(json ? "Z\",\"level\":\"" : "Z ");
    appendAscii(level);
    return this;
  }

  LogLineEncoder appendKind(String kind) {
    appendAscii(json ? "\",\"event\":\"" : " ");
    appendAscii(kind);
    appendAscii(json ? "\"" : "");
    return this;
  }

  /**
   * In text format, the stack trace is indented, so that none of its lines can be mistaken for a
   * log entry.
   */
  LogLineEncoder appendMessage(String message, @Nullable String stackTrace) {
    if (json) {
      appendAscii("\",\"message\":");
      appendQuoted(message);
      if (stackTrace != null) {
        appendAscii(",\"stack_trace\":");
        appendQuoted(stackTrace);
      }
      return this;
    }
    appendBytes((" " + LogSanitizer.sanitize(message)).getBytes(UTF_8));
    if (stackTrace != null) {
      stackTrace
          .lines()
          .forEach(traceLine ->
              appendBytes(("\n    " + LogSanitizer.sanitize(traceLine.strip())).getBytes(UTF_8)));
    }
    return this;
  }

  /**
   * In JSON format, a null {@code value} is written as null, so that all lines of one kind have the
   * same fields.
   */
  LogLineEncoder appendText(LogField field, @Nullable String value) {
    if (value == null) {
      return appendAbsent(field);
    }
    appendFieldName(field);
    if (json || value.isEmpty() || !tryAppendUnescaped(value, '!')) {
      appendQuoted(value);
    }
    return this;
  }

  LogLineEncoder appendUuid(LogField field, @Nullable UUID value) {
    if (value == null) {
      return appendAbsent(field);
    }
    appendFieldName(field);
    appendAscii(json ? "\"" : "");
    appendHex(value.getMostSignificantBits(), 16);
    appendHex(value.getLeastSignificantBits(), 16);
    appendAscii(json ? "\"" : "");
    return this;
  }

  LogLineEncoder appendBoolean(LogField field, boolean value) {
    appendFieldName(field);
    appendAscii(value ? "true" : "false");
    return this;
  }

  /** Treats a negative {@code value} as absent. */
  LogLineEncoder appendNumber(LogField field, long value) {
    if (value < 0) {
      return appendAbsent(field);
    }
    appendFieldName(field);
    int digitCount = 1;
    for (long remainingValue = value / 10; remainingValue > 0; remainingValue /= 10) {
      digitCount++;
    }
    appendDigits(value, digitCount);
    return this;
  }

  LogLineEncoder appendNanosAsMillis(LogField field, long durationNanos) {
    long micros = Math.max(0, durationNanos / 1_000);
    appendNumber(field, micros / 1_000).appendAscii(".");
    appendDigits(micros % 1_000, 3);
    return this;
  }

  /** Terminates the line and returns its length in bytes. */
  int finishLine() {
    appendAscii(json ? "}\n" : "\n");
    return length;
  }

  byte[] getBuffer() {
    return buffer;
  }

  private LogLineEncoder appendAbsent(LogField field) {
    if (json) {
      appendFieldName(field);
      appendAscii("null");
    }
    return this;
  }

  private void appendFieldName(LogField field) {
    appendBytes(json ? field.jsonPrefix : field.textPrefix);
  }

  private void appendQuoted(String value) {
    appendAscii("\"");
    if (!tryAppendUnescaped(value, ' ')) {
      appendEscaped(value);
    }
    appendAscii("\"");
  }

  /**
   * Appends {@code value} and returns true if all its characters are in the range from {@code
   * minChar} to {@code ~} and need no escaping. Otherwise appends nothing and returns false.
   */
  private boolean tryAppendUnescaped(String value, char minChar) {
    int charCount = value.length();
    ensureCapacity(charCount);
    for (int i = 0; i < charCount; i++) {
      char character = value.charAt(i);
      if (character < minChar || character > '~' || character == '"' || character == '\\') {
        return false;
      }
      buffer[length + i] = (byte) character;
    }
    length += charCount;
    return true;
  }

  private void appendEscaped(String value) {
    for (int i = 0; i < value.length(); ) {
      String codePointText = Character.toString(value.codePointAt(i));
      i += codePointText.length();
      char firstChar = codePointText.charAt(0);
      if (firstChar == '"' || firstChar == '\\') {
        appendAscii("\\" + codePointText);
      } else if (firstChar >= ' ' && firstChar <= '~') {
        appendAscii(codePointText);
      } else if (LogSanitizer.sanitize(codePointText).equals(codePointText)) {
        appendBytes(codePointText.getBytes(UTF_8));
      } else {
        for (int charIndex = 0; charIndex < codePointText.length(); charIndex++) {
          appendAscii("\\u");
          appendHex(codePointText.charAt(charIndex), 4);
        }
      }
    }
  }

  private void appendDigits(long value, int digitCount) {
    ensureCapacity(digitCount);
    long remainingValue = value;
    for (int i = digitCount - 1; i >= 0; i--, remainingValue /= 10) {
      buffer[length + i] = (byte) ('0' + remainingValue % 10);
    }
    length += digitCount;
  }

  private void appendHex(long value, int digitCount) {
    ensureCapacity(digitCount);
    for (int shift = 4 * (digitCount - 1); shift >= 0; shift -= 4) {
      buffer[length++] = HEX_DIGITS[(int) (value >>> shift) & 15];
    }
  }

  private void appendAscii(String text) {
    ensureCapacity(text.length());
    for (int i = 0; i < text.length(); i++) {
      buffer[length++] = (byte) text.charAt(i);
    }
  }

  private void appendBytes(byte[] bytes) {
    ensureCapacity(bytes.length);
    System.arraycopy(bytes, 0, buffer, length, bytes.length);
    length += bytes.length;
  }

  private void ensureCapacity(int additionalBytes) {
    if (length + additionalBytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (length + additionalBytes));
    }
  }
}
