package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.RowCursor;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The columns of a due delivery that a claim reads before it selects which jobs to load. */
record DueDelivery(long id, @Nullable String orderKey, int sizeBytes, int attemptCount) {
  static final String SELECT_DELIVERIES =
      "SELECT id, order_key, size, attempts FROM belay.open_deliveries ";

  static DueDelivery read(RowCursor row) throws SQLException {
    return new DueDelivery(row.readLong(), row.readStringOrNull(), row.readInt(), row.readInt());
  }
}
