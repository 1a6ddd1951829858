package dev.belay.server.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.server.login.SignInRateLimiter.Bucket;
import dev.belay.server.web.SignInException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignInRateLimiterTest {
  private long nowMillis;
  private final SignInRateLimiter limiter = new SignInRateLimiter(() -> nowMillis);

  @Test
  void tenFailuresAreAllowedAtOnceAndThenOneEverySixSeconds() {
    for (int failureCount = 0; failureCount < 10; failureCount++) {
      assertThat(attemptSignIn("client", 10)).isZero();
    }
    assertThat(attemptSignIn("client", 10)).isEqualTo(6);
    nowMillis += 5_999;
    assertThat(attemptSignIn("client", 10)).isEqualTo(1);
    nowMillis += 1;
    assertThat(attemptSignIn("client", 10)).isZero();
    assertThat(attemptSignIn("client", 10)).isEqualTo(6);
  }

  @Test
  void leastRecentlyUsedBucketIsEvicted() {
    attemptSignIn("idle", 1);
    attemptSignIn("active", 1);
    for (int index = 0; index < SignInRateLimiter.MAX_BUCKET_COUNT; index++) {
      attemptSignIn("other " + index, 1);
      if (index % 1000 == 0) {
        assertThat(attemptSignIn("active", 1)).isPositive();
      }
    }
    assertThat(attemptSignIn("active", 1)).isPositive();
    assertThat(attemptSignIn("idle", 1)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "192.0.2.1:5000, 192.0.2.1",
    "::ffff:192.0.2.1, 192.0.2.1",
    "[2001:db8:0:1:2:3:4:5]:443, 2001:db8:0:1::/64",
    "unknown, ''",
  })
  void clientIsIdentifiedByItsNetwork(String address, String expectedNetwork) {
    assertThat(IpRangeSet.toClientNetwork(address)).isEqualTo(expectedNetwork);
  }

  /** Makes a sign-in that fails. Returns its Retry-After, or 0 if it was within the limit. */
  private long attemptSignIn(String key, int failuresPerMinute) {
    List<Bucket> buckets = List.of(new Bucket(key, failuresPerMinute));
    SignInException exception =
        catchThrowableOfType(SignInException.class, () -> limiter.requirePermit(buckets));
    if (exception != null) {
      return exception.getRetryAfterSeconds();
    }
    limiter.recordFailure(buckets);
    return 0;
  }
}
