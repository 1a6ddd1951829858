package dev.belay.internal.event;

import dev.belay.model.DeliveryId;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Identifies an attempt. The text form encodes the delivery id, so finding an attempt needs no
 * index.
 */
public record AttemptId(DeliveryId delivery, int number) {
  private static final String PREFIX = "atmpt_";
  private static final int DIGIT_COUNT = 27;
  private static final Pattern ID_PATTERN = Pattern.compile(PREFIX + "[0-9a-z]{27}");

  /** The bits that remain in 27 base-36 digits after the delivery id. */
  private static final int NUMBER_BITS = 19;

  public static Optional<AttemptId> parse(String text) {
    if (!ID_PATTERN.matcher(text).matches()) {
      return Optional.empty();
    }
    var value = new BigInteger(text.substring(PREFIX.length()), Character.MAX_RADIX);
    return DeliveryId.parse("dlv_%030x".formatted(value.shiftRight(NUMBER_BITS)))
        .map(delivery -> new AttemptId(delivery, value.intValue() & ((1 << NUMBER_BITS) - 1)));
  }

  @Override
  public String toString() {
    String digits =
        new BigInteger(delivery.toString().substring("dlv_".length()), 16)
            .shiftLeft(NUMBER_BITS)
            .add(BigInteger.valueOf(number))
            .toString(Character.MAX_RADIX);
    return PREFIX + "0".repeat(DIGIT_COUNT - digits.length()) + digits;
  }
}
