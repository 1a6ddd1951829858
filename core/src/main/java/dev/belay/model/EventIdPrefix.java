package dev.belay.model;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The start of an event id. A message's id and a delivery's id start with the same digits.
 *
 * @param digits the 1 to 27 lowercase hexadecimal digits that follow {@code evt_}
 */
public record EventIdPrefix(String digits) {
  private static final int MAX_DIGIT_COUNT = 27;
  private static final Pattern SYNTAX =
      Pattern.compile("(?:evt_|msg_|dlv_)?([0-9a-f]{1,27})(?:\u2026|\\.{3})?");

  /**
   * Creates a prefix.
   *
   * @throws IllegalArgumentException if {@code digits} is malformed
   */
  public EventIdPrefix {
    if (!digits.matches("[0-9a-f]{1,27}")) {
      throw new IllegalArgumentException("digits must be 1 to 27 lowercase hexadecimal digits");
    }
  }

  /**
   * Parses the start of an {@code evt_}, {@code msg_} or {@code dlv_} id, or its digits alone. It
   * ignores case, and the ellipsis that ends a truncated id. Returns empty if it is malformed.
   */
  public static Optional<EventIdPrefix> parse(String text) {
    Matcher matcher = SYNTAX.matcher(text.toLowerCase(Locale.ROOT));
    return matcher.matches() ? Optional.of(new EventIdPrefix(matcher.group(1))) : Optional.empty();
  }

  /** Returns the lowest {@link EventId#salt} of an id with this prefix. */
  public long getMinSalt() {
    return padDigits("0").salt();
  }

  /** Returns the highest {@link EventId#salt} of an id with this prefix. */
  public long getMaxSalt() {
    return padDigits("f").salt();
  }

  /** Returns the lowest {@link EventId#seq} of an id with this prefix. */
  public long getMinSeq() {
    return padDigits("0").seq() & ~getUnknownSeqBits();
  }

  /** Returns the highest {@link EventId#seq} of an id with this prefix. */
  public long getMaxSeq() {
    return getMinSeq() | getUnknownSeqBits();
  }

  @Override
  public String toString() {
    return "evt_" + digits;
  }

  /** The last 13 digits of an id encode its sequence number, most significant bits first. */
  private long getUnknownSeqBits() {
    return (1L << (4 * Math.min(13, MAX_DIGIT_COUNT - digits.length()))) - 1;
  }

  private EventId padDigits(String padding) {
    return EventId.fromDigits(digits + padding.repeat(MAX_DIGIT_COUNT - digits.length()))
        .orElseThrow();
  }
}
