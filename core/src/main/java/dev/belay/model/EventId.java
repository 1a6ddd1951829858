package dev.belay.model;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Identifies an event. The text form encodes both components.
 *
 * @param seq the database sequence number, which lets a lookup by id work without a separate index
 * @param salt a random value, which keeps two databases from issuing the same id
 */
public record EventId(long seq, long salt) {
  /** The number of random bits in {@link #salt}. */
  public static final int SALT_BITS = 56;

  private static final String PREFIX = "evt_";
  private static final Pattern DIGITS_PATTERN = Pattern.compile("[0-9a-f]{27}");
  private static final HexFormat HEX = HexFormat.of();

  /**
   * Parses the {@code evt_} form that {@link #toString} returns. Returns empty if it is malformed.
   */
  public static Optional<EventId> parse(String text) {
    return text.startsWith(PREFIX) ? fromDigits(text.substring(PREFIX.length())) : Optional.empty();
  }

  static Optional<EventId> fromDigits(String digits) {
    if (!DIGITS_PATTERN.matcher(digits).matches()) {
      return Optional.empty();
    }
    long salt = Long.parseLong(digits, 0, 14, 16);
    return Optional.of(new EventId(Long.parseLong(digits, 14, 27, 16) ^ computeMask(salt), salt));
  }

  String toDigits() {
    return HEX.toHexDigits(salt, 14) + HEX.toHexDigits(seq ^ computeMask(salt), 13);
  }

  @Override
  public String toString() {
    return PREFIX + toDigits();
  }

  /**
   * Returns the XOR mask that obfuscates the sequence number, so that two ids do not plainly show
   * how many events came between them.
   */
  private static long computeMask(long salt) {
    return (salt * 0x9E3779B97F4A7C15L) >>> 12;
  }
}
