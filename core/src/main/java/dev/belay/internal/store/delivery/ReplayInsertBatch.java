package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the options of replayed deliveries, and the earlier states that cancelling a bulk action
 * restores.
 */
final class ReplayInsertBatch {
  private static final BulkStatement UPDATE_REPLAY_OPTIONS =
      BulkStatement.update(
          "belay.open_deliveries",
          "id bigint, was_delivered int, ignores_order int, rerun_number int",
          "was_delivered = :was_delivered, ignores_order = :ignores_order, rerun_number = :rerun_number",
          "");

  private static final BulkStatement INSERT_REPLAYED =
      BulkStatement.insert(
          "belay.replayed_deliveries",
          """
          delivery_id bigint, action_id bigint, replay_number int, previous_state text, previous_reason text,
          previous_reason_code text, previous_at bigint, held_key int
          """,
          "");

  private final DeliveryEditor.@Nullable BulkActionOptions action;
  private final List<@Nullable Object[]> replayOptionRows = new ArrayList<>();
  private final List<@Nullable Object[]> replayedRows = new ArrayList<>();

  ReplayInsertBatch(DeliveryEditor.@Nullable BulkActionOptions action) {
    this.action = action;
  }

  /** {@code previous} is null for a delivery that the replay creates. */
  void add(long id, int replayNumber, @Nullable RemovedDelivery previous) {
    boolean wasDelivered =
        previous != null
            && (previous.wasDelivered() || previous.state() == DeliveryState.DELIVERED);
    boolean ignoresOrder = action != null && action.ignoresOrder();
    int rerunNumber =
        action != null && action.reruns()
            ? replayNumber
            : previous == null ? 0 : previous.rerunNumber();
    if (wasDelivered || ignoresOrder || rerunNumber > 0) {
      replayOptionRows.add(
          BulkStatement.toRow(id, wasDelivered ? 1 : 0, ignoresOrder ? 1 : 0, rerunNumber));
    }
    if (action != null) {
      replayedRows.add(
          previous == null
              ? BulkStatement.toRow(id, action.id(), replayNumber, null, null, null, null, 0)
              : BulkStatement.toRow(
                  id,
                  action.id(),
                  replayNumber,
                  previous.state(),
                  previous.deadReason(),
                  previous.reasonCode(),
                  previous.updatedAt(),
                  previous.orderKey() == null ? 0 : 1));
    }
  }

  /** Writes the collected rows. Call it after the replayed deliveries have been inserted. */
  void write(SqlConnection sql) throws SQLException {
    sql.updateBulk(UPDATE_REPLAY_OPTIONS, replayOptionRows);
    sql.updateBulk(INSERT_REPLAYED, replayedRows);
  }
}
