package dev.belay.internal.provider.jwt;

import dev.belay.internal.provider.request.TimeFormat;
import dev.belay.internal.provider.signature.RejectionReason;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks and renews the claims {@code exp}, {@code nbf} and {@code iat}. */
final class TimeClaims {
  /** The lifetime of a test token, and of a renewed token whose own lifetime is unknown. */
  static final Duration DEFAULT_LIFETIME = Duration.ofMinutes(5);

  /** A larger number is in milliseconds, which some senders use although RFC 7519 has seconds. */
  private static final double MAX_EPOCH_SECONDS = 1e11;

  private TimeClaims() {}

  /**
   * Throws {@link InvalidTokenException} unless the token is valid at {@code now}. The age of a
   * token is limited only if it has no {@code exp}, since senders reuse a token until it expires.
   */
  static void checkTimes(ObjectNode claims, Duration tolerance, Instant now) {
    Instant expiry = readTime(claims, "exp");
    Instant issueTime = readTime(claims, "iat");
    checkOrder(expiry, now, tolerance, "expired %d s ago");
    checkOrder(now, readTime(claims, "nbf"), tolerance, "is not valid for another %d s");
    checkOrder(now, issueTime, tolerance, "was issued %d s in the future");
    if (expiry == null) {
      checkOrder(issueTime, now, tolerance, "was issued %d s ago");
    }
  }

  private static void checkOrder(
      @Nullable Instant later, @Nullable Instant earlier, Duration tolerance, String format) {
    if (later == null || earlier == null) {
      return;
    }
    long excessSeconds = earlier.getEpochSecond() - later.getEpochSecond();
    if (excessSeconds > tolerance.toSeconds()) {
      throw new InvalidTokenException(
          RejectionReason.STALE_TIMESTAMP,
          "the token %s and the tolerance is %d s. %s"
              .formatted(
                  format.formatted(excessSeconds),
                  tolerance.toSeconds(),
                  RejectionReason.CLOCK_SKEW_ADVICE));
    }
  }

  private static @Nullable Instant readTime(ObjectNode claims, String name) {
    Instant time = parseTime(claims.path(name));
    if (time == null && claims.hasNonNull(name)) {
      throw new InvalidTokenException(
          "bad-timestamp", "the token's claim " + name + " is not a time.");
    }
    return time;
  }

  /** Returns null if {@code node} is absent or is not a time. */
  static @Nullable Instant parseTime(JsonNode node) {
    if (!node.isNumber()) {
      return node.isString() ? TimeFormat.ANY.parse(node.asString()) : null;
    }
    double number = node.numberValue().doubleValue();
    return Instant.ofEpochMilli((long) (isInMilliseconds(node) ? number : number * 1000));
  }

  private static boolean isInMilliseconds(JsonNode node) {
    return node.isNumber() && node.numberValue().doubleValue() > MAX_EPOCH_SECONDS;
  }

  /** Sets {@code iat} to {@code now} and moves {@code exp} with it, if the token has them. */
  static void renewTimes(ObjectNode claims, Instant now) {
    Instant issueTime = parseTime(claims.path("iat"));
    Instant expiry = parseTime(claims.path("exp"));
    if (issueTime != null) {
      replaceTime(claims, "iat", now);
    }
    if (expiry != null) {
      replaceTime(
          claims,
          "exp",
          now.plus(issueTime == null ? DEFAULT_LIFETIME : Duration.between(issueTime, expiry)));
    }
  }

  private static void replaceTime(ObjectNode claims, String name, Instant time) {
    // Instant.toEpochMilli would overflow for an expiry in the far future.
    double factor = isInMilliseconds(claims.path(name)) ? 1000 : 1;
    claims.put(name, (long) (time.getEpochSecond() * factor));
  }
}
