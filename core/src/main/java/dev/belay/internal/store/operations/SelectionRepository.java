package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Stores the selections of the actions whose filter is not stored in full. Every method blocks. */
public record SelectionRepository(StoreContext store) {
  private static final BulkStatement INSERT_ITEMS =
      BulkStatement.insert(
          "belay.action_items",
          "action_id bigint, item_id bigint, salt bigint",
          "ON CONFLICT DO NOTHING");

  /** A selected event or delivery. {@code id} is a sequence number or a delivery's database key. */
  public record Item(long id, long salt) {
    public static Item ofEvent(EventId id) {
      return new Item(id.seq(), id.salt());
    }

    public static Item ofDelivery(DeliveryId id) {
      return new Item(id.toDatabaseKey(), id.event().salt());
    }
  }

  /** Returns the lowest stored sequence number, or zero if there is no event. */
  public long readFirstSeq() {
    return store.reader().read(sql -> sql.queryLong("SELECT min(seq) FROM belay.events"));
  }

  /**
   * Adds {@code items} and stores the progress of the selection. Returns false, and changes
   * nothing, if the action is no longer selecting.
   */
  public boolean tryAddItems(
      long actionId, List<Item> items, BulkActionRepository.MatchCounts counts, int percent) {
    return store.commit(sql -> {
      boolean isSelecting =
          sql.update(
                  """
                  UPDATE belay.actions SET matched = ?, stale = ?, already_applied = ?, phase_percent = ?, phase_at = ?
                  WHERE id = ? AND phase = ?
                  """,
                  counts.matchedCount(),
                  counts.staleCount(),
                  counts.alreadyAppliedCount(),
                  percent,
                  store.clock().millis(),
                  actionId,
                  BulkAction.Phase.SELECTING)
              == 1;
      if (isSelecting) {
        insertItems(sql, actionId, items);
      }
      return isSelecting;
    });
  }

  /** Lets the steps of the action {@code actionId} run, unless it is no longer selecting. */
  public void finishSelection(long actionId, BulkAction.Kind kind) {
    store.commit(sql ->
        sql.update(
            "UPDATE belay.actions SET phase = ?, phase_percent = 0 WHERE id = ? AND phase = ?",
            kind == BulkAction.Kind.ERASE ? BulkAction.Phase.ERASING : null,
            actionId,
            BulkAction.Phase.SELECTING));
  }

  static void insertItems(SqlConnection sql, long actionId, List<Item> items) throws SQLException {
    sql.updateBulk(
        INSERT_ITEMS,
        items.stream().map(item -> BulkStatement.toRow(actionId, item.id(), item.salt())).toList());
  }

  /** Lists the selected deliveries after {@code afterId} that still match the action's state. */
  List<DeliverySummary> listDeliveries(
      BulkActionState action, long afterId, Set<String> stoppedQueues, int limit) {
    SearchQuery query = createQuery(action, stoppedQueues);
    return listItems(
        action,
        afterId,
        limit,
        (sql, ids) -> new DeliverySearch(sql, getIndex(), query).listByIds(ids, ids.size()),
        delivery -> Item.ofDelivery(delivery.id()));
  }

  /** Lists the selected events after {@code afterSeq} that are still stored. */
  List<EventSummary> listEvents(BulkActionState action, long afterSeq, int limit) {
    SearchQuery query = createQuery(action, Set.of());
    return listItems(
        action,
        afterSeq,
        limit,
        (sql, seqs) -> new EventSearch(sql, getIndex(), query).listBySeqs(seqs),
        event -> Item.ofEvent(event.id()));
  }

  private interface Loader<T> {
    List<T> loadByIds(SqlConnection sql, List<Long> ids) throws SQLException;
  }

  /** The salt is compared, because retention can free a sequence number for another event. */
  private <T> List<T> listItems(
      BulkActionState action, long afterId, int limit, Loader<T> loader, Function<T, Item> toItem) {
    var results = new ArrayList<T>();
    List<Item> items = readItems(action.id(), afterId, limit);
    while (!items.isEmpty()) {
      Set<Item> itemSet = Set.copyOf(items);
      List<Long> ids = items.stream().map(Item::id).toList();
      store.reader().read(sql -> loader.loadByIds(sql, ids)).stream()
          .filter(result -> itemSet.contains(toItem.apply(result)))
          .forEach(results::add);
      if (results.size() >= limit) {
        return results.subList(0, limit);
      }
      items = readItems(action.id(), ids.getLast(), limit);
    }
    return results;
  }

  List<Item> readItems(long actionId, long afterId, int limit) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT item_id, salt FROM belay.action_items WHERE action_id = ? AND item_id > ? ORDER BY item_id LIMIT ? + 0",
                row -> new Item(row.readLong(), row.readLong()),
                actionId,
                afterId,
                limit));
  }

  private SearchQuery createQuery(BulkActionState action, Set<String> stoppedQueues) {
    return action
        .definition()
        .createQueryAfterCursor(0, stoppedQueues, store.clock().instant())
        .withoutContains();
  }

  private EventIndex getIndex() {
    return store.database().getEventIndex();
  }
}
