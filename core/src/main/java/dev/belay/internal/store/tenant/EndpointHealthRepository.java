package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.Tenant;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Tracks how long each endpoint has been failing, and disables endpoints. No method blocks. */
public final class EndpointHealthRepository {
  private static final BulkStatement RECORD_SUCCESS =
      BulkStatement.update(
          "belay.endpoints",
          "tenant text, id text",
          "failing_since = NULL, failed_at = NULL",
          "AND t.id = :id");
  private static final BulkStatement RECORD_FAILURE =
      BulkStatement.update(
          "belay.endpoints",
          "tenant text, id text, at bigint, stale bigint, delivery_id bigint",
          """
          failing_since = CASE WHEN t.failed_at >= :stale THEN t.failing_since ELSE :at END,
          failed_at = :at, failed_delivery_id = :delivery_id
          """,
          "AND t.id = :id AND t.disabled_at IS NULL");
  private static final BulkStatement SELECT_FAILING_SINCE =
      BulkStatement.select(
          "tenant text, id text, cutoff bigint",
          """
          SELECT p.tenant, p.id FROM belay.endpoints p
          WHERE p.tenant = :tenant AND p.id = :id AND p.disabled_at IS NULL AND p.failing_since <= :cutoff
          """);

  /** An endpoint's queue, and the delivery that failed last in it. */
  public record Failure(QueueId queueId, DeliveryId deliveryId) {}

  private final StoreContext store;
  private final OperationalEventWriter eventWriter;

  EndpointHealthRepository(StoreContext store, OperationalEventWriter eventWriter) {
    this.store = store;
    this.eventWriter = eventWriter;
  }

  /**
   * Records successes and then failures. Completes with the queues of {@code failures} that have
   * been failing, without a success, for {@code maxFailureDuration}. The failure period restarts if
   * two failures are more than twice that duration apart.
   */
  public CompletableFuture<List<QueueId>> recordResults(
      Collection<QueueId> succeededQueues,
      Collection<Failure> failures,
      Duration maxFailureDuration) {
    return store
        .writer()
        .submit(sql -> {
          long nowMillis = store.clock().millis();
          sql.updateBulk(
              RECORD_SUCCESS,
              succeededQueues.stream()
                  .map(queueId ->
                      BulkStatement.toRow(queueId.getTenantId(), queueId.getEndpointId()))
                  .toList());
          sql.updateBulk(
              RECORD_FAILURE,
              failures.stream()
                  .map(failure ->
                      BulkStatement.toRow(
                          failure.queueId().getTenantId(),
                          failure.queueId().getEndpointId(),
                          nowMillis,
                          nowMillis - 2 * maxFailureDuration.toMillis(),
                          failure.deliveryId().toDatabaseKey()))
                  .toList());
          return sql.queryBulk(
              SELECT_FAILING_SINCE,
              failures.stream()
                  .map(Failure::queueId)
                  .map(queueId ->
                      BulkStatement.toRow(
                          queueId.getTenantId(),
                          queueId.getEndpointId(),
                          nowMillis - maxFailureDuration.toMillis()))
                  .toList(),
              row -> QueueId.ofEndpoint(row.readString(), row.readString()));
        });
  }

  /**
   * Disables an endpoint and stores its notification event, in one commit. Completes with empty if
   * the endpoint is deleted, is already disabled, is an operational one, or fails {@code
   * precondition}.
   */
  public CompletableFuture<Optional<Endpoint>> disableEndpoint(
      QueueId queueId, String reason, Predicate<Endpoint> precondition) {
    return store.writer().submit(sql -> disableEndpoint(sql, queueId, reason, precondition));
  }

  private Optional<Endpoint> disableEndpoint(
      SqlConnection sql, QueueId queueId, String reason, Predicate<Endpoint> precondition)
      throws SQLException {
    Optional<Tenant> tenant = TenantRepository.lock(sql, queueId.getTenantId());
    if (tenant.isEmpty()
        || findEndpoint(sql, queueId)
            .filter(endpoint -> !endpoint.settings().disabled())
            .filter(precondition)
            .isEmpty()) {
      return Optional.empty();
    }
    TenantRepository.updateRevision(sql, queueId.getTenantId());
    long nowMillis = store.clock().millis();
    long failingSinceMillis =
        sql.queryLong(
            """
            UPDATE belay.endpoints SET disabled_at = ?, disabled_reason = ?, updated_at = ? WHERE tenant = ? AND id = ?
            RETURNING coalesce(failing_since, disabled_at)
            """,
            nowMillis,
            reason,
            nowMillis,
            queueId.getTenantId(),
            queueId.getEndpointId());
    Endpoint endpoint = findEndpoint(sql, queueId).orElseThrow();
    eventWriter.storeEvent(
        sql,
        new OperationalEvent.EndpointChanged(
            OperationalEvent.Type.ENDPOINT_DISABLED,
            tenant.get(),
            endpoint,
            Instant.ofEpochMilli(failingSinceMillis)));
    return Optional.of(endpoint);
  }

  private static Optional<Endpoint> findEndpoint(SqlConnection sql, QueueId queueId)
      throws SQLException {
    return EndpointRepository.find(sql, queueId.getTenantId(), queueId.getEndpointId())
        .map(EndpointRepository.StoredEndpoint::endpoint);
  }
}
