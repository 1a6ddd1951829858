package dev.belay.internal.store.delivery;

import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;
import java.util.List;

/** Runs in the transactions that record the results of deliveries to tenants' endpoints. */
public interface EndpointResultListener {
  default void onResults(SqlConnection sql, List<DeliveryResult> results) throws SQLException {}

  /** Is called for waiting deliveries that have exceeded max-age. */
  default void onExpired(SqlConnection sql, List<Long> deliveryIds) throws SQLException {}
}
