package dev.belay.spring;

import dev.belay.inbox.Inbox;
import java.util.function.Supplier;

/**
 * Applies events exactly once in Spring transactions, for events that arrive outside Belay, such as
 * from a queue. Thread-safe.
 */
public final class WebhookInbox {
  private final Supplier<Inbox> inbox;
  private final SpringUnitOfWork unitOfWork;

  WebhookInbox(Supplier<Inbox> inbox, SpringUnitOfWork unitOfWork) {
    this.inbox = inbox;
    this.unitOfWork = unitOfWork;
  }

  /**
   * Runs {@code effect} in the current transaction or a new one, unless {@code consumer} has
   * already applied {@code eventId}. Returns whether it ran. Blocks.
   *
   * @throws IllegalArgumentException if {@code eventId} is blank
   */
  public boolean once(String consumer, String eventId, Runnable effect) {
    Inbox.Effect<RuntimeException> inboxEffect =
        _ -> {
          effect.run();
          return null;
        };
    return unitOfWork
        .runInTransaction(
            "Applying an event",
            connection -> inbox.get().once(connection, consumer, eventId, inboxEffect))
        .first();
  }
}
