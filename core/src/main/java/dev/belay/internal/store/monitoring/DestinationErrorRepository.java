package dev.belay.internal.store.monitoring;

import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.model.operations.DestinationError;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stores the last error of each destination. Reads block. */
public final class DestinationErrorRepository {
  private final StoreContext store;

  public DestinationErrorRepository(StoreContext store) {
    this.store = store;
  }

  public List<DestinationError> readAll() {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT destination, message, failed_at, recovered, unreachable_since FROM belay.destination_errors",
                row ->
                    new DestinationError(
                        row.readString(),
                        row.readString(),
                        row.readInstant(),
                        row.readInt() == 1,
                        row.readInstantOrNull())));
  }

  /**
   * {@code errors} must be sorted by destination, or two nodes could deadlock. The message of an
   * error that was in memory during an erasure at its destination is not stored.
   */
  public CompletableFuture<?> upsertErrors(List<DestinationError> errors) {
    return store
        .writer()
        .submit(sql -> {
          for (DestinationError error : errors) {
            sql.update(
                """
                INSERT INTO belay.destination_errors (destination, message, failed_at, recovered, unreachable_since)
                VALUES (?, coalesce((SELECT ? FROM belay.error_erasures WHERE destination = ? AND erased_at >= ?), ?), ?, ?, ?)
                ON CONFLICT (destination) DO UPDATE SET
                  message = excluded.message, failed_at = excluded.failed_at,
                  recovered = excluded.recovered, unreachable_since = excluded.unreachable_since
                """,
                error.destination(),
                EventEraser.ERASED_TEXT,
                error.destination(),
                error.at(),
                error.message(),
                error.at(),
                error.recovered() ? 1 : 0,
                error.unreachableSince());
          }
          return errors.size();
        });
  }
}
