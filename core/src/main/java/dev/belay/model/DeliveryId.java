package dev.belay.model;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Identifies the delivery of one event to one destination. A replay reopens the same delivery.
 *
 * @param ordinal the zero-based index among the event's deliveries
 */
public record DeliveryId(EventId event, int ordinal) {
  /** The number of low bits of {@link #toDatabaseKey} that hold the ordinal. */
  public static final int ORDINAL_BITS = 12;

  /** The maximum number of destinations for one event. */
  public static final int MAX_PER_EVENT = 1 << ORDINAL_BITS;

  private static final Pattern ID_PATTERN = Pattern.compile("dlv_(.{27})([0-9a-f]{3})");

  /**
   * Parses the {@code dlv_} form that {@link #toString} returns. Returns empty if it is malformed.
   */
  public static Optional<DeliveryId> parse(String text) {
    Matcher matcher = ID_PATTERN.matcher(text);
    return matcher.matches()
        ? EventId.fromDigits(matcher.group(1))
            .map(event -> new DeliveryId(event, Integer.parseInt(matcher.group(2), 16)))
        : Optional.empty();
  }

  /**
   * Returns the id that {@code databaseKey} encodes.
   *
   * @param databaseKey a result of {@link #toDatabaseKey}
   * @param eventSalt the {@link EventId#salt} of the delivery's event
   */
  public static DeliveryId fromDatabaseKey(long databaseKey, long eventSalt) {
    return new DeliveryId(
        new EventId(databaseKey >> ORDINAL_BITS, eventSalt), (int) (databaseKey % MAX_PER_EVENT));
  }

  /**
   * Returns the database key, which sorts in event order and keeps an event's deliveries adjacent.
   */
  public long toDatabaseKey() {
    return event.seq() << ORDINAL_BITS | ordinal;
  }

  @Override
  public String toString() {
    return "dlv_" + event.toDigits() + HexFormat.of().toHexDigits(ordinal, 3);
  }
}
