package dev.belay.internal.provider.request;

import dev.belay.model.ExternallyNamed;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The format of a timestamp in a request. */
public enum TimeFormat implements ExternallyNamed {
  SECONDS("seconds"),
  MILLISECONDS("milliseconds"),
  RFC3339("rfc3339"),
  /** Detects the format from the text. */
  ANY("any");

  /** Seconds have ten digits until the year 2286, and milliseconds have had twelve since 1973. */
  private static final int MAX_SECONDS_DIGITS = 11;

  private static final int MAX_DIGITS = 14;
  private static final int MAX_TEXT_LENGTH = 40;

  /** Senders also write the offset as +0100 or +01. */
  private static final DateTimeFormatter DATE_TIME_FORMATTER =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[XXX][XX][X]")
          .toFormatter(Locale.ROOT);

  private final String externalName;

  TimeFormat(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  /** Returns this format, or for {@code ANY} the format that is detected from {@code text}. */
  public TimeFormat resolveFormat(String text) {
    if (this != ANY) {
      return this;
    }
    int digitCount = countLeadingDigits(text);
    if (digitCount < text.length() && text.charAt(digitCount) != '.') {
      return RFC3339;
    }
    return digitCount > MAX_SECONDS_DIGITS ? MILLISECONDS : SECONDS;
  }

  public @Nullable Instant parse(String text) {
    if (text.length() > MAX_TEXT_LENGTH) {
      return null;
    }
    TimeFormat format = resolveFormat(text);
    return format == RFC3339
        ? parseDateTime(text)
        : parseEpochTime(text, format == SECONDS ? 1000 : 1);
  }

  public String format(Instant time) {
    return switch (this) {
      case SECONDS, ANY -> Long.toString(time.getEpochSecond());
      case MILLISECONDS -> Long.toString(time.toEpochMilli());
      case RFC3339 -> time.truncatedTo(ChronoUnit.SECONDS).toString();
    };
  }

  private static @Nullable Instant parseDateTime(String text) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text.replace(' ', 'T'), DATE_TIME_FORMATTER);
      return time.getYear() >= 0 && time.getYear() <= 9999 ? time.toInstant() : null;
    } catch (DateTimeParseException exception) {
      return null;
    }
  }

  // Parses a count of seconds or milliseconds since the epoch, or returns null. A leading zero is
  // invalid: if a scheme concatenates the body and the timestamp with no separator, an attacker
  // could move a zero from the end of the body to the timestamp without changing the signature or
  // the time.
  private static @Nullable Instant parseEpochTime(String text, int unitMillis) {
    int digitCount = countLeadingDigits(text);
    if (digitCount == 0 || digitCount > MAX_DIGITS || text.charAt(0) == '0') {
      return null;
    }
    long millis = Long.parseLong(text, 0, digitCount, 10) * unitMillis;
    if (digitCount == text.length()) {
      return Instant.ofEpochMilli(millis);
    }
    String fraction = text.substring(digitCount + 1);
    return text.charAt(digitCount) == '.' && countLeadingDigits(fraction) == fraction.length()
        ? Instant.ofEpochMilli(millis + (long) (Double.parseDouble("0." + fraction) * unitMillis))
        : null;
  }

  private static int countLeadingDigits(String text) {
    int count = 0;
    while (count < text.length() && text.charAt(count) >= '0' && text.charAt(count) <= '9') {
      count++;
    }
    return count;
  }
}
