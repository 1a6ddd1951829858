package dev.belay.internal.tenant;

import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Validates the input of the sending services. Each error uses the field's name in the sending API.
 */
public final class FieldValidator {
  public static final int MAX_NAME_LENGTH = 256;
  private static final int MAX_RATE = 65_535;
  private static final int MAX_METADATA_LENGTH = 4096;
  private static final int MAX_LABELS = 50;
  private static final int MAX_HEADERS = 50;
  private static final int MAX_TOTAL_HEADER_LENGTH = 8192;
  private static final int MAX_LABEL_LENGTH = 128;
  private static final String LABEL_PUNCTUATION = "_.-:/#@+";

  private FieldValidator() {}

  /** Validates a uid, an event id or an event type name. */
  public static void validateName(String field, @Nullable String name) {
    if (name != null && !isValidName(name, MAX_NAME_LENGTH, "_.-")) {
      throw OperationException.invalidField(
          field, "must be 1 to 256 letters, digits, dots, dashes and underscores.");
    }
  }

  /**
   * Validates a name that is used as a URL path segment, where clients would normalize {@code .}
   * and {@code ..}.
   */
  public static void validatePathSegment(String field, @Nullable String name) {
    validateName(field, name);
    if (".".equals(name) || "..".equals(name)) {
      throw OperationException.invalidField(
          field, "cannot be \".\" or \"..\", because it is used as a URL path segment.");
    }
  }

  /** Validates channels or feature flags. */
  public static void validateLabels(String field, List<String> labels) {
    validateLabels(field, labels, LABEL_PUNCTUATION);
  }

  /** Validates tags like labels, but also allows a backslash, as Svix does. */
  public static void validateTags(String field, List<String> tags) {
    validateLabels(field, tags, LABEL_PUNCTUATION + "\\");
  }

  private static void validateLabels(String field, List<String> labels, String punctuation) {
    validateCount(field, labels.size(), MAX_LABELS);
    for (String label : labels) {
      if (!isValidName(label, MAX_LABEL_LENGTH, punctuation)) {
        throw OperationException.invalidField(
            field, "must each be 1 to 128 letters, digits and any of " + punctuation);
      }
    }
  }

  public static void validateCount(String field, int count, int maxCount) {
    if (count > maxCount) {
      throw OperationException.invalidField(field, "can have at most " + maxCount + " items.");
    }
  }

  public static void validateLength(String field, @Nullable String text, int maxLength) {
    if (text != null && text.length() > maxLength) {
      throw OperationException.invalidField(
          field, "can have at most " + maxLength + " characters.");
    }
  }

  public static void validateRate(@Nullable Integer rate) {
    if (rate != null && (rate < 1 || rate > MAX_RATE)) {
      throw OperationException.invalidField(
          "throttleRate", "(rateLimit) must be from 1 to " + MAX_RATE + " per second.");
    }
  }

  public static void validateMetadata(Map<String, String> metadata) {
    validateTotalLength("metadata", metadata, MAX_METADATA_LENGTH);
  }

  /**
   * Validates the syntax only of the headers that {@code storedHeaders} lacks, so old ones can
   * stay.
   */
  static void validateHeaders(
      String field, Map<String, String> headers, Map<String, String> storedHeaders) {
    validateCount(field, headers.size(), MAX_HEADERS);
    validateTotalLength(field, headers, MAX_TOTAL_HEADER_LENGTH);
    headers.forEach((name, value) ->
        EndpointTarget.findHeaderError(name, value)
            .filter(_ -> !value.equals(storedHeaders.get(name)))
            .ifPresent(error -> {
              throw OperationException.invalidField(
                  field, "has \"%s\", which %s".formatted(LogSanitizer.sanitize(name, 60), error));
            }));
  }

  /** Validates a number of seconds. */
  public static void validateDuration(String field, Duration duration, Duration min, Duration max) {
    if (duration.compareTo(min) < 0 || duration.compareTo(max) > 0) {
      throw OperationException.invalidField(
          field, "must be from %d to %d seconds.".formatted(min.toSeconds(), max.toSeconds()));
    }
  }

  public static void validateTotalLength(String field, Map<String, String> entries, int maxLength) {
    if (entries.entrySet().stream()
            .mapToLong(entry -> entry.getKey().length() + (long) entry.getValue().length())
            .sum()
        > maxLength) {
      throw OperationException.invalidField(
          field, "can have at most " + maxLength + " characters in total.");
    }
  }

  private static boolean isValidName(String text, int maxLength, String punctuation) {
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character > 'z'
          || !(Character.isLetterOrDigit(character) || punctuation.indexOf(character) >= 0)) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= maxLength;
  }
}
