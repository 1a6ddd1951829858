package dev.belay.internal.store.tenant;

import dev.belay.internal.event.Route;
import dev.belay.internal.store.delivery.DeliveryEditor;
import dev.belay.internal.store.delivery.EventRoutes;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.SendingTask;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Selects and sends the messages of a recovery or a replay to one endpoint. {@link
 * TenantTaskRepository} runs its steps.
 */
public record EndpointReplay(Mode mode, ReplayCriteria criteria) {
  private static final String IS_FAILED =
      MessageQueries.QUEUE_STATUS_EXPRESSION + " = " + MessageStatus.FAIL.getCode();
  private static final String IS_WAITING = "coalesce(o.state, '') IN ('pending', 'held')";
  private static final String IS_NOT_TEST = "coalesce(m.is_test, 0) = 0";

  /** Which of the messages that match the criteria are sent. */
  public enum Mode {
    /** The dead letters, and the messages that were published while the endpoint was disabled. */
    FAILED,
    /** Those, and the messages that wait for a retry, but no test message. */
    UNDELIVERED,
    /**
     * The messages that have no attempt at the endpoint and are not waiting for one, but no test
     * message.
     */
    MISSING,
    /** Every message that has a delivery to the endpoint. */
    ROUTED
  }

  /** The sequence range and the count of the selected messages. */
  record Selection(long firstSeq, long lastSeq, long messageCount) {}

  private record Candidate(
      @Nullable Long deliveryId,
      EventId id,
      String type,
      @Nullable String key,
      Instant publishedAt) {}

  public SendingTask.Kind getTaskKind() {
    return switch (mode) {
      case FAILED, UNDELIVERED -> SendingTask.Kind.RECOVER;
      case MISSING -> SendingTask.Kind.REPLAY_MISSING;
      case ROUTED -> SendingTask.Kind.BULK_REPLAY;
    };
  }

  Selection selectMessages(StoreContext store, Endpoint endpoint) {
    Instant since = Instant.ofEpochMilli(Math.min(criteria.sinceMillis(), store.clock().millis()));
    QueryBuilder query =
        addConditions(
                MessageQueries.createEndpointQuery(
                    "SELECT min(e.seq), max(e.seq), count(*)"
                        + MessageQueries.FROM_TENANT_EVENTS
                        + MessageQueries.JOIN_QUEUE_DELIVERY,
                    endpoint))
            .where(
                "e.seq >= ?",
                mode == Mode.MISSING
                    ? MessageQueries.findFirstSeq(store, since)
                    : MessageQueries.findFirstSeq(store, endpoint, since));
    return store
        .reader()
        .read(sql ->
            query.queryList(
                sql, row -> new Selection(row.readLong(), row.readLong(), row.readLong())))
        .getFirst();
  }

  /**
   * Sends those of {@code seqs} that are selected, and returns whether there was any. A delivery
   * that is already due may be in flight, and is not changed.
   */
  boolean sendMessages(SqlConnection sql, StoreContext store, String queueName, List<Long> seqs)
      throws SQLException {
    long nowMillis = store.clock().millis();
    List<Candidate> candidates =
        addConditions(
                new QueryBuilder(
                    "SELECT coalesce(o.id, c.id), e.seq, e.salt, e.type, e.key, e.received_at"
                        + MessageQueries.FROM_EVENTS
                        + MessageQueries.JOIN_QUEUE_DELIVERY,
                    queueName,
                    queueName))
            .where("e.seq {in}", seqs)
            .where("(NOT (" + IS_WAITING + ") OR o.due_at > ?)", nowMillis)
            .queryList(
                sql,
                row ->
                    new Candidate(
                        row.readLongOrNull(),
                        new EventId(row.readLong(), row.readLong()),
                        row.readString(),
                        row.readStringOrNull(),
                        row.readInstant()));
    String reason =
        (getTaskKind() == SendingTask.Kind.RECOVER ? "recovered" : "replayed")
            + " through the sending API";
    List<Long> deliveryIds =
        candidates.stream().map(Candidate::deliveryId).filter(Objects::nonNull).toList();
    for (DeliveryState state :
        List.of(
            DeliveryState.PENDING,
            DeliveryState.DEAD,
            DeliveryState.DISCARDED,
            DeliveryState.SKIPPED,
            DeliveryState.DELIVERED)) {
      new DeliveryEditor(sql, reason, nowMillis).replayDeliveries(deliveryIds, state, _ -> true);
    }
    if (deliveryIds.size() < candidates.size()) {
      new LateMessageRouter(sql, store)
          .addDeliveries(
              candidates.stream()
                  .filter(candidate -> candidate.deliveryId() == null)
                  .map(candidate ->
                      new LateMessageRouter.MessageRoutes(
                          new EventRoutes(
                              candidate.id(),
                              candidate.type(),
                              candidate.key(),
                              List.of(new Route(queueName, candidate.key(), null, null))),
                          candidate.publishedAt()))
                  .toList(),
              reason);
    }
    return !candidates.isEmpty();
  }

  private QueryBuilder addConditions(QueryBuilder query) {
    return criteria
        .addConditions(query)
        .where("e.size > 0")
        .where(
            switch (mode) {
              case FAILED -> IS_FAILED;
              case UNDELIVERED -> "%s AND (%s OR %s)".formatted(IS_NOT_TEST, IS_FAILED, IS_WAITING);
              case MISSING ->
                  "%s AND m.route_at IS NULL AND (coalesce(o.id, c.id) IS NULL OR %s AND coalesce(o.attempts, c.attempts) = 0)"
                      .formatted(IS_NOT_TEST, IS_FAILED);
              case ROUTED -> "coalesce(o.id, c.id) IS NOT NULL";
            });
  }
}
