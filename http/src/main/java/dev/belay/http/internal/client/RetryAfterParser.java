package dev.belay.http.internal.client;

import static java.time.Duration.ofMillis;

import io.netty.handler.codec.DateFormatter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the delay in a {@code Retry-After} header. */
public final class RetryAfterParser {
  private static final Pattern SECONDS_PATTERN = Pattern.compile("\\d+(\\.\\d+)?");
  private static final double MAX_DELAY_SECONDS = Duration.ofDays(365).toSeconds();

  private RetryAfterParser() {}

  /**
   * Returns the delay, or null if {@code value} is absent, invalid or not in the future. An HTTP
   * date is measured from the response's {@code date} header, so the receiver's clock skew has no
   * effect.
   */
  public static @Nullable Duration parse(
      @Nullable String value, @Nullable String date, Instant now) {
    if (value == null) {
      return null;
    }
    Duration delay =
        SECONDS_PATTERN.matcher(value).matches()
            ? ofMillis((long) (1000 * Math.min(Double.parseDouble(value), MAX_DELAY_SECONDS)))
            : parseHttpDate(value)
                .map(retryAt -> Duration.between(parseHttpDate(date).orElse(now), retryAt))
                .orElse(Duration.ZERO);
    return delay.isNegative() || delay.isZero() ? null : delay;
  }

  private static Optional<Instant> parseHttpDate(@Nullable String text) {
    // Netty's DateFormatter throws for input of more than 64 characters.
    return Optional.ofNullable(text)
        .filter(value -> value.length() <= 64)
        .map(DateFormatter::parseHttpDate)
        .map(date -> date.toInstant());
  }
}
