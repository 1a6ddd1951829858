package dev.belay.internal.store.tenant;

import dev.belay.internal.destination.PollingTarget;
import dev.belay.internal.event.AttemptId;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.EndpointResultListener;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores what follows from the result of a delivery to an endpoint, in the result's transaction: an
 * entry in a polling endpoint's log, or an operational event.
 */
final class EndpointResultWriter implements EndpointResultListener {
  /** The failure after which a message is reported as failing. */
  private static final int FAILING_FAILURE_COUNT = 4;

  /**
   * The row is read again, since a replay may have superseded the result. Erased messages are
   * skipped, and so are operational events, which have no tenant.
   */
  private static final String SELECT_DELIVERY =
      """
      SELECT d.id, e.salt, d.destination, t.uid, e.provider_event_id, d.replays, d.dead_reason,
        a.number, a.status, a.started_at
      FROM belay.%s d
      JOIN belay.events e ON e.seq = d.id >> 12
      JOIN belay.tenants t ON t.id = e.tenant
      LEFT JOIN belay.attempts a ON a.delivery_id = d.id AND a.number = d.attempts
      WHERE d.id = :id AND d.state = '%s' AND e.size > 0
      """;

  private static final BulkStatement SELECT_PENDING =
      BulkStatement.select("id bigint", SELECT_DELIVERY.formatted("open_deliveries", "pending"));
  private static final BulkStatement SELECT_DEAD =
      BulkStatement.select("id bigint", SELECT_DELIVERY.formatted("open_deliveries", "dead"));
  private static final BulkStatement SELECT_DELIVERED =
      BulkStatement.select(
          "id bigint", SELECT_DELIVERY.formatted("closed_deliveries", "delivered"));
  private static final BulkStatement INSERT_REPORTED =
      BulkStatement.insert(
          "belay.reported_failures", "delivery_id bigint", "ON CONFLICT DO NOTHING");

  private final OperationalEventWriter eventWriter;
  private final PollingRepository pollingRepository;

  EndpointResultWriter(OperationalEventWriter eventWriter, PollingRepository pollingRepository) {
    this.eventWriter = eventWriter;
    this.pollingRepository = pollingRepository;
  }

  @Override
  public void onResults(SqlConnection sql, List<DeliveryResult> results) throws SQLException {
    var failingIds = new ArrayList<Long>();
    var deadIds = new ArrayList<Long>();
    var lateSuccessIds = new ArrayList<Long>();
    var polledJobs = new ArrayList<DeliveryJob>();
    for (DeliveryResult result : results) {
      DeliveryJob job = result.job();
      long id = job.id().toDatabaseKey();
      switch (result.disposition()) {
        case DeliveryResult.Disposition.Dead _ -> deadIds.add(id);
        case DeliveryResult.Disposition.Retry retry
            when retry.failureCount() == FAILING_FAILURE_COUNT
                && job.failureCount() < FAILING_FAILURE_COUNT ->
            failingIds.add(id);
        case DeliveryResult.Disposition.Delivered _ -> {
          if (job.failureCount() >= FAILING_FAILURE_COUNT || job.replayCount() > 0) {
            lateSuccessIds.add(id);
          }
          if (result.attempt() != null
              && result.attempt().result().equals(PollingTarget.APPENDED)) {
            polledJobs.add(job);
          }
        }
        default -> {}
      }
    }
    pollingRepository.appendToLogs(sql, polledJobs);
    reportFailures(sql, OperationalEvent.Type.ATTEMPT_FAILING, SELECT_PENDING, failingIds);
    onExpired(sql, deadIds);
    if (!lateSuccessIds.isEmpty()) {
      List<Long> recoveredIds =
          sql.queryList(
              "DELETE FROM belay.reported_failures WHERE delivery_id {in} RETURNING delivery_id",
              RowCursor::readLong,
              lateSuccessIds);
      eventWriter.storeEvents(
          sql,
          readEvents(sql, OperationalEvent.Type.ATTEMPT_RECOVERED, SELECT_DELIVERED, recoveredIds));
    }
  }

  @Override
  public void onExpired(SqlConnection sql, List<Long> deliveryIds) throws SQLException {
    reportFailures(sql, OperationalEvent.Type.ATTEMPT_EXHAUSTED, SELECT_DEAD, deliveryIds);
  }

  private void reportFailures(
      SqlConnection sql, OperationalEvent.Type type, BulkStatement query, List<Long> ids)
      throws SQLException {
    if (!ids.isEmpty() && eventWriter.hasReceivers(sql)) {
      List<OperationalEvent.DeliveryChanged> events = readEvents(sql, type, query, ids);
      sql.updateBulk(
          INSERT_REPORTED,
          events.stream().map(event -> BulkStatement.toRow(event.id().toDatabaseKey())).toList());
      eventWriter.storeEvents(sql, events);
    }
  }

  private static List<OperationalEvent.DeliveryChanged> readEvents(
      SqlConnection sql, OperationalEvent.Type type, BulkStatement query, List<Long> ids)
      throws SQLException {
    return sql.queryBulk(
        query,
        ids.stream().map(id -> BulkStatement.toRow(id)).toList(),
        row -> {
          var id = DeliveryId.fromDatabaseKey(row.readLong(), row.readLong());
          return new OperationalEvent.DeliveryChanged(
              type,
              id,
              new QueueId(row.readString()),
              row.readStringOrNull(),
              row.readStringOrNull(),
              row.readInt(),
              row.readStringOrNull(),
              readLastAttempt(row, id));
        });
  }

  private static OperationalEvent.@Nullable LastAttempt readLastAttempt(
      RowCursor row, DeliveryId id) throws SQLException {
    Integer attemptNumber = row.readIntOrNull();
    return attemptNumber == null
        ? null
        : new OperationalEvent.LastAttempt(
            new AttemptId(id, attemptNumber), row.readInt(), row.readInstant());
  }
}
