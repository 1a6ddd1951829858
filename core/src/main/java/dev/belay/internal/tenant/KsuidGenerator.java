package dev.belay.internal.tenant;

import dev.belay.internal.crypto.RandomBytes;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Generates ids in Svix's format, KSUID, so that new and migrated ids sort together by creation
 * time.
 */
public final class KsuidGenerator {
  private static final String BASE62_DIGITS =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  private static final BigInteger BASE = BigInteger.valueOf(BASE62_DIGITS.length());
  private static final int ID_LENGTH = 27;
  private static final long KSUID_EPOCH_SECONDS = 1_400_000_000;
  private static final int MICROS_PER_SECOND = 1_000_000;

  private static final AtomicLong LAST_MICROS = new AtomicLong();

  private KsuidGenerator() {}

  /** Returns {@code requestedId} after validating it, or a new id if it is null. */
  public static String validateOrGenerateId(
      String prefix, @Nullable String requestedId, Instant now) {
    if (requestedId != null && !isValidId(prefix, requestedId)) {
      throw OperationException.invalidField(
          "id", "must be " + prefix + " followed by 27 letters and digits, or be omitted.");
    }
    return requestedId == null ? generateId(prefix, now) : requestedId;
  }

  public static String generateId(String prefix, Instant now) {
    long micros =
        LAST_MICROS.updateAndGet(lastMicros -> Math.max(lastMicros + 1, now.toEpochMilli() * 1000));
    byte[] bytes = RandomBytes.generate(20);
    ByteBuffer.wrap(bytes)
        .putInt((int) (micros / MICROS_PER_SECOND - KSUID_EPOCH_SECONDS))
        .putInt((int) ((micros % MICROS_PER_SECOND) << 12));
    var digits = new StringBuilder();
    for (var quotient = new BigInteger(1, bytes);
        digits.length() < ID_LENGTH;
        quotient = quotient.divide(BASE)) {
      digits.append(BASE62_DIGITS.charAt(quotient.mod(BASE).intValue()));
    }
    return prefix + digits.reverse();
  }

  /**
   * Rejects a cursor that is not an id whose prefix matches the regular expression {@code prefix}.
   */
  public static void validateCursor(String prefix, PageRequest pageRequest) {
    pageRequest.validateCursor(cursor -> isValidId(prefix, cursor));
  }

  private static boolean isValidId(String prefix, String text) {
    return text.matches(prefix + "[0-9A-Za-z]{27}");
  }
}
