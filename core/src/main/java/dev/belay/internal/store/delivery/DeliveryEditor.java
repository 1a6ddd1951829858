package dev.belay.internal.store.delivery;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.event.Route;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.DeliveryId;
import dev.belay.model.operations.DeliveryState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Replays, discards and routes deliveries for an operator. Each change checks the delivery's state
 * again inside the transaction, and adds a note to the event's history.
 */
public final class DeliveryEditor {
  private static final String DELETE_OPEN =
      """
      DELETE FROM belay.open_deliveries WHERE id {in} AND state {in}
      RETURNING id, destination, state, attempts, replays, order_key, version, dead_reason, reason_code, updated_at, was_delivered, rerun_number
      """;

  private static final String DELETE_CLOSED =
      """
      DELETE FROM belay.closed_deliveries WHERE id {in} AND state {in}
      RETURNING id, destination, state, attempts, replays, NULL, version, dead_reason, reason_code, updated_at, NULL, NULL
      """;

  public static final BulkStatement INSERT_CLOSED =
      BulkStatement.insert(
          "belay.closed_deliveries",
          "id bigint, destination text, state text, updated_at bigint, attempts int, replays int, dead_reason text, reason_code text, version text",
          "");

  private static final BulkStatement MARK_ROUTED =
      BulkStatement.update(
          "belay.events",
          "seq bigint, type text, key text",
          "unrouted = 0, type = :type, key = :key",
          "");

  /** The bulk action that makes the changes, with its replay options. */
  public record BulkActionOptions(long id, boolean ignoresOrder, boolean reruns) {}

  private record DeliveryToInsert(
      DeliveryId id, Route route, int sizeBytes, int attemptCount, int replayCount) {}

  private final SqlConnection sql;
  private final String reason;
  private final long nowMillis;
  private final NoteInsertBatch notes = new NoteInsertBatch();
  private final KeyQueueBatch keyQueues;
  private final List<DeliveryToInsert> openedDeliveries = new ArrayList<>();
  private final ReplayInsertBatch replays;
  private final @Nullable BulkActionOptions action;

  public DeliveryEditor(SqlConnection sql, String reason, long nowMillis) {
    this(sql, reason, nowMillis, null);
  }

  /**
   * Creates an editor that records which deliveries {@code action} reopens, so that the action can
   * be cancelled.
   */
  public DeliveryEditor(
      SqlConnection sql, String reason, long nowMillis, @Nullable BulkActionOptions action) {
    this.replays = new ReplayInsertBatch(action);
    this.action = action;
    this.sql = sql;
    this.reason = reason;
    this.nowMillis = nowMillis;
    this.keyQueues = new KeyQueueBatch(nowMillis);
  }

  /**
   * Reopens those of {@code ids} that are in {@code state} with a new retry schedule, and returns
   * their count. A delivery of an erased event is not reopened.
   */
  public int replayDeliveries(List<Long> ids, DeliveryState state, Predicate<String> isOrderedQueue)
      throws SQLException {
    return replayDeliveries(ids, state, isOrderedQueue, Map.of());
  }

  /**
   * Like the overload without {@code versionsById}, which supplies the event version of each
   * delivery that has no stored version.
   */
  public int replayDeliveries(
      List<Long> ids,
      DeliveryState state,
      Predicate<String> isOrderedQueue,
      Map<Long, String> versionsById)
      throws SQLException {
    Map<Long, LockedEvent> eventsBySeq =
        LockedEvent.lockEvents(sql, ids.stream().map(id -> id >> DeliveryId.ORDINAL_BITS).toList());
    eventsBySeq.values().removeIf(LockedEvent::isErased);
    List<RemovedDelivery> removedDeliveries =
        removeDeliveries(
            ids.stream()
                .filter(id -> eventsBySeq.containsKey(id >> DeliveryId.ORDINAL_BITS))
                .toList(),
            state);
    for (RemovedDelivery delivery : removedDeliveries) {
      LockedEvent event = requireNonNull(eventsBySeq.get(delivery.getEventSeq()));
      String key =
          delivery.orderKey() != null || isOrderedQueue.test(delivery.destination())
              ? event.key()
              : null;
      openedDeliveries.add(
          new DeliveryToInsert(
              DeliveryId.fromDatabaseKey(delivery.id(), event.id().salt()),
              new Route(
                  delivery.destination(),
                  key,
                  versionsById.getOrDefault(delivery.id(), delivery.version()),
                  null),
              event.sizeBytes(),
              delivery.attemptCount(),
              delivery.replayCount() + 1));
      replays.add(delivery.id(), delivery.replayCount() + 1, delivery);
      String previousState =
          delivery.deadReason() == null
              ? delivery.state().toString()
              : delivery.state() + ": " + delivery.deadReason();
      notes.add(
          delivery.getEventSeq(),
          nowMillis,
          delivery.destination(),
          "replayed: %s (it was %s)".formatted(reason, previousState),
          NoteInsertBatch.Kind.REPLAYED);
    }
    return writeBatchedChanges(removedDeliveries.size());
  }

  /**
   * Discards those of {@code ids} that are in {@code state}, and returns their count. A delivery
   * that succeeded before it was replayed stays delivered.
   */
  public int discardDeliveries(List<Long> ids, DeliveryState state) throws SQLException {
    var closedRows = new ArrayList<@Nullable Object[]>();
    for (RemovedDelivery delivery : removeDeliveries(ids, state)) {
      closedRows.add(
          BulkStatement.toRow(
              delivery.id(),
              delivery.destination(),
              delivery.wasDelivered() ? DeliveryState.DELIVERED : DeliveryState.DISCARDED,
              nowMillis,
              delivery.attemptCount(),
              delivery.replayCount(),
              delivery.wasDelivered() ? null : delivery.deadReason(),
              delivery.wasDelivered() ? null : delivery.reasonCode(),
              delivery.version()));
      notes.add(delivery.getEventSeq(), nowMillis, delivery.destination(), "discarded: " + reason);
    }
    return writeBatchedChanges(sql.updateBulk(INSERT_CLOSED, closedRows));
  }

  /**
   * Creates a delivery for each of the routes of {@code events}, unless the event has one to that
   * destination. Returns the number of events that got a delivery. Only a bulk action may change an
   * event's type and key, and only its deliveries count as replayed.
   */
  public int routeEvents(List<EventRoutes> events, EventIndex index) throws SQLException {
    Map<Long, LockedEvent> lockedEvents =
        LockedEvent.lockEvents(sql, events.stream().map(event -> event.id().seq()).toList());
    Map<Long, ExistingDeliveries> deliveriesBySeq =
        ExistingDeliveries.readByEventSeq(sql, lockedEvents.keySet());
    var routedSeqs = new ArrayList<Long>();
    var eventRows = new ArrayList<@Nullable Object[]>();
    for (EventRoutes event : events) {
      long seq = event.id().seq();
      LockedEvent lockedEvent = lockedEvents.get(seq);
      if (lockedEvent == null || lockedEvent.isErased() || !lockedEvent.id().equals(event.id())) {
        continue;
      }
      ExistingDeliveries existing = requireNonNull(deliveriesBySeq.get(seq));
      boolean isRouted = false;
      for (Route route : event.routes()) {
        isRouted |= addDelivery(lockedEvent, route, existing);
      }
      if (isRouted) {
        routedSeqs.add(seq);
        if (existing.isEmpty()) {
          eventRows.add(BulkStatement.toRow(seq, event.type(), event.key()));
        }
      }
    }
    sql.updateBulk(MARK_ROUTED, eventRows);
    int changedCount = writeBatchedChanges(routedSeqs.size());
    if (action == null) {
      index.indexDeliveries(
          sql,
          openedDeliveries.stream()
              .map(delivery ->
                  Map.entry(delivery.id().event().seq(), delivery.route().destination()))
              .toList());
    } else {
      index.reindexEvents(sql, routedSeqs);
    }
    return changedCount;
  }

  /** Returns whether it created a delivery for {@code route}, or reopened a cancelled one. */
  private boolean addDelivery(LockedEvent event, Route route, ExistingDeliveries existing)
      throws SQLException {
    if (existing.includesDestination(route.destination())) {
      return false;
    }
    DeliveryToInsert delivery;
    Long cancelledId = existing.findCancelledId(route.destination());
    if (cancelledId == null) {
      OptionalInt ordinal = existing.allocateOrdinal();
      if (ordinal.isEmpty()) {
        notes.add(
            event.id().seq(),
            nowMillis,
            route.destination(),
            "not routed: an event can have at most %d deliveries"
                .formatted(DeliveryId.MAX_PER_EVENT));
        return false;
      }
      var id = new DeliveryId(event.id(), ordinal.getAsInt());
      delivery = new DeliveryToInsert(id, route, event.sizeBytes(), 0, action == null ? 0 : 1);
    } else {
      List<RemovedDelivery> removed =
          removeDeliveries(List.of(cancelledId), DeliveryState.DISCARDED);
      if (removed.isEmpty()) {
        // Its attempt in flight has just succeeded.
        return false;
      }
      delivery =
          new DeliveryToInsert(
              DeliveryId.fromDatabaseKey(cancelledId, event.id().salt()),
              route,
              event.sizeBytes(),
              removed.getFirst().attemptCount(),
              removed.getFirst().replayCount() + 1);
    }
    openedDeliveries.add(delivery);
    replays.add(delivery.id().toDatabaseKey(), delivery.replayCount(), null);
    notes.add(
        event.id().seq(),
        nowMillis,
        route.destination(),
        action == null
            ? "routed: " + reason
            : "routed by replay %d: %s".formatted(action.id(), reason));
    return true;
  }

  private List<RemovedDelivery> removeDeliveries(List<Long> ids, DeliveryState state)
      throws SQLException {
    // A delivery moves between pending and held automatically, so either state matches both.
    List<String> states =
        state.isOpen() && state != DeliveryState.DEAD
            ? List.of("pending", "held")
            : List.of(state.toString());
    List<RemovedDelivery> removedDeliveries =
        sql.queryList(
            state.isOpen() ? DELETE_OPEN : DELETE_CLOSED, RemovedDelivery::read, ids, states);
    for (RemovedDelivery delivery : removedDeliveries) {
      if (delivery.state() == DeliveryState.DEAD) {
        keyQueues.resumeKey(delivery.destination(), delivery.orderKey());
      } else {
        keyQueues.releaseKey(delivery.destination(), delivery.orderKey());
      }
    }
    return removedDeliveries;
  }

  private void insertOpenedDeliveries() throws SQLException {
    UnaryOperator<Route> partitionMapping =
        KeyQueueBatch.readPartitionRemapper(
            sql, openedDeliveries.stream().map(DeliveryToInsert::route).toList());
    var deliveries = new DeliveryInsertBatch(nowMillis);
    for (DeliveryToInsert delivery : openedDeliveries) {
      deliveries.add(
          delivery.id(),
          partitionMapping.apply(delivery.route()),
          delivery.sizeBytes(),
          delivery.attemptCount(),
          delivery.replayCount());
    }
    deliveries.write(sql);
  }

  private int writeBatchedChanges(int changedCount) throws SQLException {
    // The operator's notes come first, because they explain any note that an insert adds.
    notes.write(sql);
    insertOpenedDeliveries();
    replays.write(sql);
    keyQueues.write(sql);
    return changedCount;
  }
}
