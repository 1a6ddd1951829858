package dev.belay.internal.store.operations;

import dev.belay.internal.event.OperationalEvents;
import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.model.QueueId;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Finds Belay's own events that may quote an erased event: the report that an erased message was
 * exhausted, and an alert about the dead letters of a destination at which an error was erased.
 * Every method blocks.
 */
record NotificationFinder(StoreContext store) {
  private static final String ALERT_SOURCE = "(alerts)";
  private static final String DEAD_LETTERS_RULE = "dead-letters";

  /** {@code lastSeq} is the last event that was examined, or null if none remains. */
  record Batch(List<EventId> eventIds, @Nullable Long lastSeq) {}

  /** Examines up to {@code limit} of Belay's own events after {@code afterSeq}. */
  Batch findNextBatch(long afterSeq, int limit) {
    List<EventSummary> candidates =
        Stream.of(ALERT_SOURCE, OperationalEvents.SOURCE)
            .flatMap(source -> listEvents(source, afterSeq, limit).stream())
            .sorted(Comparator.comparingLong(event -> event.id().seq()))
            .limit(limit)
            .toList();
    return new Batch(
        candidates.stream()
            .filter(event -> event.erasedAt() == null && mayQuoteErasedEvent(event))
            .map(EventSummary::id)
            .toList(),
        candidates.size() < limit ? null : candidates.getLast().id().seq());
  }

  /** Makes the alerts that are still firing notify again, if {@code result} discarded one. */
  static void repeatDiscardedAlerts(SqlConnection sql, EventEraser.Result result)
      throws SQLException {
    if (result.queueNames().stream().anyMatch(name -> new QueueId(name).isAlertChannel())) {
      sql.update(
          "UPDATE belay.alerts SET notified_at = 0 WHERE rule = ? AND rule || ' ' || subject {in}",
          DEAD_LETTERS_RULE,
          result.erasedValues());
    }
  }

  private List<EventSummary> listEvents(String source, long afterSeq, int limit) {
    var query =
        new SearchQuery(
            SearchFilter.builder().source(source).build(),
            Set.of(),
            afterSeq + 1,
            EventIndex.Range.ALL.lastSeq(),
            /* newestFirst= */ false,
            null);
    return store
        .reader()
        .read(sql -> new EventSearch(sql, store.database().getEventIndex(), query).list(limit));
  }

  private boolean mayQuoteErasedEvent(EventSummary event) {
    return store
        .reader()
        .read(sql ->
            event.source().equals(ALERT_SOURCE)
                ? precedesErrorErasure(sql, event)
                : namesErasedMessage(sql, event));
  }

  private static boolean precedesErrorErasure(SqlConnection sql, EventSummary alert)
      throws SQLException {
    return sql.queryLong(
            "SELECT count(*) FROM belay.error_erasures WHERE ? || ' ' || destination = ? AND erased_at >= ?",
            DEAD_LETTERS_RULE,
            alert.key(),
            alert.receivedAt())
        > 0;
  }

  private static boolean namesErasedMessage(SqlConnection sql, EventSummary event)
      throws SQLException {
    Optional<EventId> messageId =
        sql.queryFirst(
                "SELECT body FROM belay.payloads WHERE seq = ? AND length(body) > 0",
                RowCursor::readBytes,
                event.id().seq())
            .map(body -> JsonMapper.shared().readTree(body).at("/data/msgId").asString(""))
            .flatMap(MessageIds::parse);
    return messageId.isPresent()
        && sql.queryLong(
                "SELECT count(erased_at) FROM belay.events WHERE seq = ? AND salt = ?",
                messageId.get().seq(),
                messageId.get().salt())
            > 0;
  }
}
