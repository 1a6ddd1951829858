package dev.belay.server.web;

import dev.belay.internal.text.CountFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.QueueId;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.sending.Endpoint;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats values for display in the console and the portal. */
public final class DisplayFormat {
  private static final int ID_SUFFIX_LENGTH = 6;
  private static final int MAX_TEXT_LENGTH = 600;
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private DisplayFormat() {}

  /**
   * Returns untrusted {@code text} with invisible characters escaped, truncated to {@link
   * #MAX_TEXT_LENGTH}, or a dash if it is null or empty.
   */
  public static String formatText(@Nullable String text) {
    return text == null || text.isEmpty() ? "–" : LogSanitizer.sanitize(text, MAX_TEXT_LENGTH);
  }

  /**
   * Returns untrusted {@code text} with invisible characters escaped, preserving its line breaks.
   */
  public static String formatMultilineText(String text) {
    return Stream.of(text.split("\r?\n", -1))
        .map(line -> LogSanitizer.sanitize(line.replace("\t", "    ")))
        .collect(Collectors.joining("\n"));
  }

  public static String formatCount(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String formatCount(long count, String singular, String plural) {
    return CountFormat.format(count, singular, plural);
  }

  /** Returns, for example, "52 events" or "At least 10,000 events". */
  public static String formatTotal(MatchCount total, String singular, String plural) {
    return (total.exact() ? "" : "At least ") + formatCount(total.count(), singular, plural);
  }

  public static String formatBytes(long sizeBytes) {
    if (sizeBytes < 1 << 10) {
      return sizeBytes + " B";
    }
    return sizeBytes < 1 << 20
        ? formatOneDecimal(sizeBytes / 1024.0) + " KB"
        : formatOneDecimal(sizeBytes / 1048576.0) + " MB";
  }

  public static String formatTime(Instant time) {
    return TIME_FORMAT.format(time);
  }

  /** Like {@link #formatTime}, but omits the milliseconds. */
  public static String formatTimeInSeconds(Instant time) {
    return formatTime(time).replaceFirst("\\.\\d+", "");
  }

  /** Like {@link #formatTimeInSeconds}, but omits the zone label. */
  public static String formatTimeWithoutZone(Instant time) {
    return formatTimeInSeconds(time).replace(" UTC", "");
  }

  public static String formatRelativeTime(Instant time) {
    Duration age = Duration.between(time, Instant.now());
    if (age.abs().toSeconds() == 0) {
      return "now";
    }
    String ageText =
        age.abs().toSeconds() < 60
            ? age.abs().toSeconds() + " s"
            : formatDurationMillis(age.abs().toMillis());
    return age.isNegative() ? "in " + ageText : ageText + " ago";
  }

  public static String formatDurationMillis(long millis) {
    Duration duration = Duration.ofMillis(millis);
    if (duration.toMinutes() == 0) {
      return millis < 1000 ? millis + " ms" : formatOneDecimal(millis / 1000.0) + " s";
    }
    if (duration.toHours() < 2) {
      return duration.toMinutes() + " min";
    }
    return duration.toDays() < 2 ? duration.toHours() + " h" : duration.toDays() + " days";
  }

  public static String toSentenceCase(String text) {
    return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
  }

  /**
   * Returns a destination's name. The queue name of a tenant's endpoint consists of two long ids,
   * so it is abbreviated.
   */
  public static String formatDestination(@Nullable String name) {
    return Optional.ofNullable(name)
        .map(QueueId::new)
        .filter(QueueId::isEndpoint)
        .map(queueId ->
            "Endpoint …"
                + queueId
                    .getEndpointId()
                    .substring(Math.max(0, queueId.getEndpointId().length() - ID_SUFFIX_LENGTH)))
        .orElseGet(() -> formatText(name));
  }

  /** Returns an endpoint's URL without its credentials, or a label if it is a polling endpoint. */
  public static String formatEndpoint(Endpoint endpoint) {
    return endpoint.isPolling()
        ? "Polling endpoint …"
            + endpoint.id().substring(Math.max(0, endpoint.id().length() - ID_SUFFIX_LENGTH))
        : formatText(Endpoint.maskCredentials(endpoint.settings().url()));
  }

  /** Returns {@code names} separated by commas, or "All" if the list is empty. */
  public static String formatNamesOrAll(List<String> names) {
    return names.isEmpty() ? "All" : formatText(String.join(", ", names));
  }

  /** Returns the label for a filter's snake_case {@code name}. */
  public static String formatFilterLabel(String name) {
    return switch (name) {
      case "key" -> "Ordering key";
      case "key_prefix" -> "Ordering key starts with";
      case "event_id_prefix" -> "Event ID starts with";
      case "provider_event_id_prefix" -> "Provider event ID starts with";
      case "contains" -> "Body contains";
      default -> toSentenceCase(name.replaceFirst("_id$", " ID").replace('_', ' '));
    };
  }

  private static String formatOneDecimal(double number) {
    return String.format(Locale.ROOT, "%.1f", number).replace(".0", "");
  }
}
