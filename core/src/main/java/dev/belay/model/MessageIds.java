package dev.belay.model;

import java.util.Optional;

/**
 * Formats and parses the {@code msg_} form of an event id, which tenants see in the sending API and
 * in the {@code webhook-id} header.
 */
public final class MessageIds {
  private static final String PREFIX = "msg_";

  private MessageIds() {}

  /**
   * Returns the {@code msg_} form of {@code event}, which has the same digits as its {@code evt_}
   * form.
   */
  public static String format(EventId event) {
    return PREFIX + event.toDigits();
  }

  /** Returns the event of a {@code msg_} id, or empty if {@code text} is malformed. */
  public static Optional<EventId> parse(String text) {
    return text.startsWith(PREFIX)
        ? EventId.fromDigits(text.substring(PREFIX.length()))
        : Optional.empty();
  }
}
