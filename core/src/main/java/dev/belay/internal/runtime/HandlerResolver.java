package dev.belay.internal.runtime;

import dev.belay.inbox.Inbox;
import dev.belay.inbox.UnitOfWork;
import dev.belay.internal.destination.HandlerTarget;
import dev.belay.internal.dispatch.attempt.InboxHandler;
import dev.belay.internal.store.operations.ReplayPrecheckRepository;
import dev.belay.model.Handler;
import dev.belay.model.TransactionalHandler;
import dev.belay.spi.Destination;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Returns the code to run for a destination with a {@link HandlerTarget}.
 *
 * @param inbox null if the database is SQLite, for which the builder rejects transactional handlers
 */
record HandlerResolver(
    @Nullable Inbox inbox,
    ReplayPrecheckRepository replayHistory,
    @Nullable UnitOfWork unitOfWork) {
  Handler resolveHandler(Destination destination) {
    return switch ((HandlerTarget) destination.target()) {
      case HandlerTarget.Plain(Handler handler) -> handler;
      case HandlerTarget.Transactional(TransactionalHandler handler) ->
          new InboxHandler(
              Objects.requireNonNull(inbox),
              replayHistory,
              destination.getConfiguredName(),
              handler,
              destination.timeout(),
              unitOfWork);
    };
  }
}
