package dev.belay.internal.store.tenant;

import dev.belay.internal.event.AttemptId;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.sending.Endpoint;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the health that {@link EndpointHealthRepository} records. Every method blocks. */
public final class TenantHealthSearch {
  private record FailureRow(String endpointId, Instant since, @Nullable AttemptId attemptId) {}

  private final StoreContext store;

  TenantHealthSearch(StoreContext store) {
    this.store = store;
  }

  /** Returns the health of each of {@code tenantIds} that has an endpoint, by tenant ID. */
  public Map<String, TenantHealth> readTenantHealth(Collection<String> tenantIds) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                """
                SELECT tenant, count(*), count(*) FILTER (WHERE disabled_at IS NULL),
                  count(failing_since) FILTER (WHERE disabled_at IS NULL), count(disabled_reason),
                  min(failing_since) FILTER (WHERE disabled_at IS NULL)
                FROM belay.endpoints WHERE tenant {in} GROUP BY tenant
                """,
                row ->
                    Map.entry(
                        row.readString(),
                        new TenantHealth(
                            row.readInt(),
                            row.readInt(),
                            row.readInt(),
                            row.readInt(),
                            row.readInstantOrNull())),
                tenantIds))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * Returns the failure of each of {@code endpoints} that is failing, or that Belay disabled while
   * it was, by endpoint ID. All of {@code endpoints} must belong to one tenant.
   */
  public Map<String, EndpointFailure> readFailures(List<Endpoint> endpoints) {
    if (endpoints.isEmpty()) {
      return Map.of();
    }
    List<FailureRow> rows =
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    """
                    SELECT p.id, p.failing_since, p.failed_delivery_id, e.salt,
                      (SELECT max(a.number) FROM belay.attempts a
                       WHERE a.delivery_id = p.failed_delivery_id AND coalesce(a.status, 0) NOT BETWEEN 200 AND 299)
                    FROM belay.endpoints p LEFT JOIN belay.events e ON e.seq = p.failed_delivery_id >> 12
                    WHERE p.tenant = ? AND p.id {in} AND p.failing_since IS NOT NULL
                    """,
                    TenantHealthSearch::readFailureRow,
                    endpoints.getFirst().tenantId(),
                    endpoints.stream().map(Endpoint::id).toList()));
    return rows.stream().collect(Collectors.toMap(FailureRow::endpointId, this::loadFailure));
  }

  private EndpointFailure loadFailure(FailureRow row) {
    return new EndpointFailure(
        row.since(),
        Optional.ofNullable(row.attemptId())
            .flatMap(new AttemptSearch(store)::findAttempt)
            .orElse(null));
  }

  private static FailureRow readFailureRow(RowCursor row) throws SQLException {
    String endpointId = row.readString();
    Instant since = row.readInstant();
    long deliveryKey = row.readLong();
    long eventSalt = row.readLong();
    Integer attemptNumber = row.readIntOrNull();
    return new FailureRow(
        endpointId,
        since,
        attemptNumber == null
            ? null
            : new AttemptId(DeliveryId.fromDatabaseKey(deliveryKey, eventSalt), attemptNumber));
  }
}
