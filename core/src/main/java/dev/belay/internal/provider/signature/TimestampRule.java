package dev.belay.internal.provider.signature;

import dev.belay.internal.provider.request.TimeFormat;
import dev.belay.internal.text.LogSanitizer;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The location, format and tolerance of a scheme's signed timestamp.
 *
 * @param tolerance the maximum difference from the current time, in either direction; null for no
 *     limit
 */
public record TimestampRule(SignatureField field, TimeFormat format, @Nullable Duration tolerance) {
  /** Returns why the timestamp {@code text} is rejected, or null if it is acceptable. */
  @Nullable RejectionReason checkTimestamp(String text, Instant now) {
    Instant signedAt = format.parse(text);
    if (signedAt == null) {
      return RejectionReason.createWithBodyValue(
          401,
          "bad-timestamp",
          "the timestamp %s cannot be parsed. Check timestamp-format.",
          LogSanitizer.sanitize(text, 40));
    }
    // Compared in whole seconds, the precision of most timestamps.
    long ageSeconds = now.getEpochSecond() - signedAt.getEpochSecond();
    if (tolerance == null || Math.abs(ageSeconds) <= tolerance.toSeconds()) {
      return null;
    }
    return RejectionReason.createUnauthorized(
        RejectionReason.STALE_TIMESTAMP,
        "the timestamp is %d s %s and the tolerance is %d s. %s"
            .formatted(
                Math.abs(ageSeconds),
                ageSeconds > 0 ? "old" : "in the future",
                tolerance.toSeconds(),
                TimeFormat.ANY.resolveFormat(text) == format.resolveFormat(text)
                    ? RejectionReason.CLOCK_SKEW_ADVICE
                    : "It seems to be in another unit: check timestamp-format."));
  }
}
