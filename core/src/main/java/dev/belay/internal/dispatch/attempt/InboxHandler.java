package dev.belay.internal.dispatch.attempt;

import dev.belay.inbox.Inbox;
import dev.belay.inbox.UnitOfWork;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.model.Handler;
import dev.belay.model.Message;
import dev.belay.model.TransactionalHandler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a transactional handler, so that {@code inbox} applies each event once for {@code
 * consumer}.
 *
 * @param unitOfWork manages the transaction, or null for a plain JDBC transaction
 */
public record InboxHandler(
    Inbox inbox,
    ReplayPrecheckRepository replayHistory,
    String consumer,
    TransactionalHandler handler,
    Duration timeout,
    @Nullable UnitOfWork unitOfWork)
    implements Handler {
  @Override
  public @Nullable String handle(Message message) throws Exception {
    return inbox.runHandler(
        consumer, message, handler, timeout, unitOfWork, replayHistory.readRerunNumber(message));
  }
}
