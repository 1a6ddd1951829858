package dev.belay.internal.store.tenant;

import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.PolledPage;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores the logs of polling endpoints, and their consumers' offsets. An offset is assigned under
 * the lock on its endpoint's row, so offsets become visible in ascending order, unlike sequence
 * numbers on PostgreSQL. Every method blocks.
 */
public final class PollingRepository {
  /** A result is written again if the acknowledgement of its commit was lost. */
  private static final BulkStatement INSERT_ENTRIES =
      BulkStatement.insert(
          "belay.polling_log",
          "delivery_id bigint, replay_number bigint, destination text, log_offset bigint, appended_at bigint",
          "ON CONFLICT DO NOTHING");

  private static final String OF_CONSUMER = " WHERE tenant = ? AND endpoint = ? AND id = ?";

  /** The offsets after {@code committedOffset} and up to {@code leasedOffset} may be leased. */
  public record ConsumerState(long committedOffset, long leasedOffset, long leasedUntilMillis) {}

  private final StoreContext store;

  PollingRepository(StoreContext store) {
    this.store = store;
  }

  /** Skips the jobs of a deleted endpoint. */
  void appendToLogs(SqlConnection sql, List<DeliveryJob> jobs) throws SQLException {
    if (jobs.isEmpty()) {
      return;
    }
    long nowMillis = store.clock().millis();
    var rows = new ArrayList<@Nullable Object[]>();
    for (Map.Entry<String, List<DeliveryJob>> log :
        jobs.stream()
            .collect(
                Collectors.groupingBy(DeliveryJob::destination, TreeMap::new, Collectors.toList()))
            .entrySet()) {
      var queueId = new QueueId(log.getKey());
      List<DeliveryJob> logJobs = log.getValue();
      Optional<Long> lastOffset =
          sql.queryFirst(
              "UPDATE belay.endpoints SET last_offset = last_offset + ? WHERE tenant = ? AND id = ? RETURNING last_offset",
              RowCursor::readLong,
              logJobs.size(),
              queueId.getTenantId(),
              queueId.getEndpointId());
      for (int i = 0; lastOffset.isPresent() && i < logJobs.size(); i++) {
        DeliveryJob job = logJobs.get(i);
        rows.add(
            BulkStatement.toRow(
                job.id().toDatabaseKey(),
                (long) job.replayCount(),
                log.getKey(),
                lastOffset.get() - logJobs.size() + i + 1,
                nowMillis));
      }
    }
    sql.updateBulk(INSERT_ENTRIES, rows);
  }

  /** Uses the event types and the channel of {@code filter}. */
  public PolledPage readPage(Endpoint endpoint, long afterOffset, MessageFilter filter, int limit) {
    QueryBuilder query =
        MessageQueries.addFilter(
                new QueryBuilder(
                        "SELECT l.log_offset, "
                            + MessageSearch.COLUMNS
                            + " FROM belay.polling_log l JOIN belay.events e ON e.seq = l.delivery_id >> 12 LEFT JOIN belay.message_details m ON m.seq = e.seq")
                    .where(
                        "l.destination = ? AND l.log_offset > ?",
                        endpoint.getQueueName(),
                        afterOffset),
                filter,
                "l.appended_at")
            .append("ORDER BY l.log_offset LIMIT ? + 0", limit + 1);
    Page<PolledPage.Entry> page =
        store
            .reader()
            .read(sql ->
                MessageSearch.loadPayloads(
                    sql,
                    query.queryList(
                        sql,
                        row ->
                            new PolledPage.Entry(row.readLong(), MessageSearch.readMessage(row))),
                    limit,
                    PolledPage.Entry::message,
                    (entry, message) -> new PolledPage.Entry(entry.offset(), message)));
    return new PolledPage(
        page.data(),
        page.data().isEmpty() ? afterOffset : page.data().getLast().offset(),
        page.next() == null);
  }

  public long readLastOffset(Endpoint endpoint) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT last_offset FROM belay.endpoints WHERE tenant = ? AND id = ?",
                RowCursor::readLong,
                endpoint.tenantId(),
                endpoint.id()))
        .orElse(0L);
  }

  /** Returns the offset that precedes the first entry from {@code time} on. */
  public long findOffset(Endpoint endpoint, Instant time) {
    long lastOffset = readLastOffset(endpoint);
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT log_offset - 1 FROM belay.polling_log WHERE destination = ? AND appended_at >= ? ORDER BY appended_at, log_offset LIMIT 1",
                RowCursor::readLong,
                endpoint.getQueueName(),
                time))
        .orElse(lastOffset);
  }

  public Optional<ConsumerState> findConsumer(Endpoint endpoint, String consumerId) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT committed_offset, leased_offset, leased_until FROM belay.polling_consumers"
                    + OF_CONSUMER,
                row -> new ConsumerState(row.readLong(), row.readLong(), row.readLong()),
                endpoint.tenantId(),
                endpoint.id(),
                consumerId));
  }

  /**
   * Does nothing if the consumer exists, if the endpoint does not, or if it has {@code maxCount}
   * consumers.
   */
  public void insertConsumer(
      Endpoint endpoint, String consumerId, long committedOffset, int maxCount) {
    store.commit(sql ->
        sql.update(
            """
            INSERT INTO belay.polling_consumers (tenant, endpoint, id, committed_offset)
            SELECT p.tenant, p.id, ?, ? FROM belay.endpoints p WHERE p.tenant = ? AND p.id = ?
              AND (SELECT count(*) FROM belay.polling_consumers c WHERE c.tenant = p.tenant AND c.endpoint = p.id) < ?
            ON CONFLICT DO NOTHING
            """,
            consumerId,
            committedOffset,
            endpoint.tenantId(),
            endpoint.id(),
            maxCount));
  }

  /** Returns false, and changes nothing, unless the stored consumer equals {@code expected}. */
  public boolean replaceConsumer(
      Endpoint endpoint, String consumerId, ConsumerState expected, ConsumerState consumer) {
    return store.commit(sql ->
        sql.update(
            "UPDATE belay.polling_consumers SET committed_offset = ?, leased_offset = ?, leased_until = ?"
                + OF_CONSUMER
                + " AND committed_offset = ? AND leased_offset = ? AND leased_until = ?",
            consumer.committedOffset(),
            consumer.leasedOffset(),
            consumer.leasedUntilMillis(),
            endpoint.tenantId(),
            endpoint.id(),
            consumerId,
            expected.committedOffset(),
            expected.leasedOffset(),
            expected.leasedUntilMillis()))
        == 1;
  }
}
