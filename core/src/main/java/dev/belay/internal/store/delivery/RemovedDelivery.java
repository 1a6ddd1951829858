package dev.belay.internal.store.delivery;

import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A delivery's row, as it was before {@link DeliveryEditor} deleted it. */
record RemovedDelivery(
    long id,
    String destination,
    DeliveryState state,
    int attemptCount,
    int replayCount,
    @Nullable String orderKey,
    @Nullable String version,
    @Nullable String deadReason,
    @Nullable ReasonCode reasonCode,
    long updatedAt,
    boolean wasDelivered,
    int rerunNumber) {

  static RemovedDelivery read(RowCursor row) throws SQLException {
    return new RemovedDelivery(
        row.readLong(),
        row.readString(),
        row.readDeliveryState(),
        row.readInt(),
        row.readInt(),
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readStringOrNull(),
        row.readConstantOrNull(ReasonCode.class),
        row.readLong(),
        row.readInt() == 1,
        row.readInt());
  }

  long getEventSeq() {
    return id >> DeliveryId.ORDINAL_BITS;
  }
}
