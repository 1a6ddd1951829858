package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.model.EventId;
import dev.belay.model.operations.BulkAction.Phase;
import dev.belay.model.operations.EventSummary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * Commits the steps of an erasure, each together with its cursor and its next phase. A step that
 * another thread or node has already committed changes nothing. Every method blocks.
 */
public record ErasureRepository(StoreContext store) {
  /** These limits keep a step as short as a commit of webhooks, which wait for it. */
  private static final int MAX_EVENTS_PER_STEP = 64;

  private static final long MAX_BYTES_PER_STEP = 256 << 10;
  private static final int MAX_TERMS_PER_COMMIT = 512;

  /** SQLite's search index has blocks of 2,048 events. */
  private static final int INDEX_BLOCK_BITS = 11;

  /**
   * Erases the next selected events, and returns the names of the queues to refresh.
   *
   * @param maxCount the number of events after which the action waits for {@code delayMillis}
   */
  public Set<String> eraseNextEvents(BulkActionState action, int maxCount, long delayMillis) {
    int limit = Math.min(maxCount, MAX_EVENTS_PER_STEP);
    List<EventSummary> candidates =
        new SelectionRepository(store).listEvents(action, action.cursor(), limit + 1);
    List<EventId> ids = selectWithinLimits(candidates, limit);
    var position =
        ids.size() == candidates.size()
            ? new Position(Phase.ERASING_NOTIFICATIONS, 0, 0)
            : new Position(Phase.ERASING, ids.getLast().seq(), delayMillis * ids.size() / maxCount);
    var filterEraser = new ActionFilterEraser(store.reader());
    return store.commit(sql -> {
      if (!tryAdvance(sql, action, position)) {
        return Set.of();
      }
      EventEraser.Result result =
          new EventEraser(sql, store)
              .eraseEvents(
                  ids,
                  "erased: %s (action %d)".formatted(action.definition().reason(), action.id()));
      filterEraser.eraseEqualValues(sql, result.erasedValues());
      sql.update(
          "UPDATE belay.actions SET done = done + ? WHERE id = ?",
          result.eventCount(),
          action.id());
      return result.queueNames();
    });
  }

  /**
   * Erases the next of Belay's own events that may quote an erased event, and returns the names of
   * the queues to refresh.
   */
  public Set<String> eraseNextNotifications(BulkActionState action) {
    NotificationFinder.Batch batch =
        new NotificationFinder(store).findNextBatch(action.cursor(), MAX_EVENTS_PER_STEP);
    var position =
        batch.lastSeq() == null
            ? new Position(Phase.REINDEXING, 0, 0)
            : new Position(Phase.ERASING_NOTIFICATIONS, batch.lastSeq(), 0);
    return store.commit(sql -> {
      if (!tryAdvance(sql, action, position) || batch.eventIds().isEmpty()) {
        return Set.of();
      }
      SelectionRepository.insertItems(
          sql,
          action.id(),
          batch.eventIds().stream().map(SelectionRepository.Item::ofEvent).toList());
      EventEraser.Result result =
          new EventEraser(sql, store)
              .eraseEvents(
                  batch.eventIds(),
                  "erased: it may quote an erased event (action %d)".formatted(action.id()));
      NotificationFinder.repeatDiscardedAlerts(sql, result);
      return result.queueNames();
    });
  }

  /** Deletes the selection's next block, and removes its erased terms from the search index. */
  public void reindexNextBlock(BulkActionState action) {
    List<SelectionRepository.Item> items =
        new SelectionRepository(store).readItems(action.id(), action.cursor(), 1);
    if (items.isEmpty()) {
      store.commit(sql -> tryAdvance(sql, action, new Position(Phase.PURGING, 0, 0)));
      return;
    }
    long seq = items.getFirst().id();
    EventIndex index = store.database().getEventIndex();
    store.reader().read(sql -> index.listUnusedTerms(sql, seq)).stream()
        .gather(Gatherers.windowFixed(MAX_TERMS_PER_COMMIT))
        .forEach(terms ->
            store.commit(sql -> {
              index.deleteUnusedTerms(sql, seq, terms);
              return true;
            }));
    long lastSeq = EventIndex.Range.ofBlock(seq >> INDEX_BLOCK_BITS, INDEX_BLOCK_BITS).lastSeq();
    store.commit(sql ->
        tryAdvance(sql, action, new Position(Phase.REINDEXING, lastSeq, 0))
            ? sql.update(
                "DELETE FROM belay.action_items WHERE action_id = ? AND item_id <= ?",
                action.id(),
                lastSeq)
            : 0);
  }

  public void recordPurgeProgress(List<Long> actionIds, int percent) {
    store.commit(sql ->
        sql.update("UPDATE belay.actions SET phase_percent = ? WHERE id {in}", percent, actionIds));
  }

  public void finishErasure(BulkActionState action) {
    store.commit(sql -> tryAdvance(sql, action, new Position(null, 0, 0)));
  }

  /** The state of an erasure after a step. {@code phase} is null if it is finished. */
  private record Position(@Nullable Phase phase, long cursor, long delayMillis) {}

  /** Returns false if the phase or the cursor has changed since {@code action} was read. */
  private boolean tryAdvance(SqlConnection sql, BulkActionState action, Position position)
      throws SQLException {
    long nowMillis = store.clock().millis();
    return sql.update(
            """
            UPDATE belay.actions SET phase = ?, phase_percent = 0, reached = ?, next_step_at = ?, finished_at = ?
            WHERE id = ? AND phase = ? AND reached = ?
            """,
            position.phase(),
            position.cursor(),
            nowMillis + position.delayMillis(),
            position.phase() == null ? nowMillis : null,
            action.id(),
            action.phase(),
            action.cursor())
        == 1;
  }

  private static List<EventId> selectWithinLimits(List<EventSummary> candidates, int limit) {
    var ids = new ArrayList<EventId>();
    long totalBytes = 0;
    for (EventSummary event : candidates) {
      if (ids.size() == limit || totalBytes >= MAX_BYTES_PER_STEP) {
        break;
      }
      ids.add(event.id());
      totalBytes += event.size();
    }
    return ids;
  }
}
