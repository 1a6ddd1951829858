package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

/** Stores the business outcomes that receivers report after they have responded to a delivery. */
public final class OutcomeRepository {
  static final BulkStatement UPSERT_OUTCOMES =
      BulkStatement.insert(
          "belay.outcomes",
          "delivery_id bigint, outcome text, reported_at bigint",
          "ON CONFLICT (delivery_id) DO UPDATE SET outcome = excluded.outcome, reported_at = excluded.reported_at");

  private final GroupCommitWriter writer;
  private final InstantSource clock;
  private final List<BiConsumer<DeliveryId, String>> listeners = new CopyOnWriteArrayList<>();

  public OutcomeRepository(GroupCommitWriter writer, InstantSource clock) {
    this.writer = writer;
    this.clock = clock;
  }

  /** {@code listener} is called with each outcome once it is committed, and must not block. */
  public void addListener(BiConsumer<DeliveryId, String> listener) {
    listeners.add(listener);
  }

  /**
   * Completes with false if the delivery {@code id} does not exist. The outcome of an erased event
   * is accepted, but not stored.
   */
  public CompletableFuture<Boolean> reportOutcome(DeliveryId id, String outcome) {
    return writer
        .submit(sql -> writeOutcome(sql, id, outcome))
        .thenApply(deliveryExists -> {
          if (deliveryExists) {
            listeners.forEach(listener -> listener.accept(id, outcome));
          }
          return deliveryExists;
        });
  }

  private boolean writeOutcome(SqlConnection sql, DeliveryId id, String outcome)
      throws SQLException {
    Optional<Boolean> isErased =
        sql.queryFirst(
            """
            SELECT erased_at FROM belay.events e WHERE seq = ? AND salt = ?
              AND (EXISTS (SELECT 1 FROM belay.open_deliveries WHERE id = ?)
                OR EXISTS (SELECT 1 FROM belay.closed_deliveries WHERE id = ?)) {lock e}
            """,
            row -> row.readLongOrNull() != null,
            id.event().seq(),
            id.event().salt(),
            id.toDatabaseKey(),
            id.toDatabaseKey());
    if (isErased.orElse(true)) {
      return isErased.isPresent();
    }
    sql.updateBulk(
        UPSERT_OUTCOMES,
        Collections.singletonList(
            BulkStatement.toRow(id.toDatabaseKey(), outcome, clock.millis())));
    sql.update("DELETE FROM belay.awaited_outcomes WHERE delivery_id = ?", id.toDatabaseKey());
    return true;
  }
}
