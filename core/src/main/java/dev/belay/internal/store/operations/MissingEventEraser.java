package dev.belay.internal.store.operations;

import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.store.jdbc.DedupeKeyStore.Holder;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.jdbc.TextPattern;
import dev.belay.internal.text.BodyMatcher;
import dev.belay.model.EventId;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Counts or erases the events that reconciliation has listed but not recovered, and whose body or
 * provider event ID an erasure's filter names. Every method blocks.
 */
public final class MissingEventEraser {
  /** A row can have a large body. */
  private static final int ROWS_PER_QUERY = 16;

  /** No provider lists older events, so a key need not last longer. */
  private static final Duration DEDUPE_WINDOW = Duration.ofDays(90);

  private static final EventId NO_EVENT = new EventId(0, 0);

  /** With any other filter, an event can be matched only after it is stored. */
  private static final Set<String> SUPPORTED_FILTER_NAMES =
      Set.of("source", "type", "provider_event_id", "since", "until", SearchFilter.CONTAINS);

  private record Row(String source, String providerEventId, boolean isMatch) {}

  private final StoreContext store;
  private final SearchFilter filter;
  private final Instant until;
  private final @Nullable BodyMatcher matcher;

  /** Matches only events that occurred by {@code matchedAt}. */
  public MissingEventEraser(StoreContext store, SearchFilter filter, Instant matchedAt) {
    this.store = store;
    this.filter = filter;
    this.until =
        filter.until() == null || filter.until().isAfter(matchedAt) ? matchedAt : filter.until();
    this.matcher = filter.contains() == null ? null : new BodyMatcher(filter.contains());
  }

  public long countMatches() {
    return processMatches(List::size, () -> true);
  }

  /**
   * Erases the matching events, and counts them as done by the action {@code actionId}. Each gets a
   * dedupe key, so that neither a later reconciliation nor a late webhook stores it.
   *
   * @param shouldContinue is called before each query
   */
  public void eraseMatches(long actionId, BooleanSupplier shouldContinue) {
    processMatches(rows -> store.commit(sql -> eraseRows(sql, actionId, rows)), shouldContinue);
  }

  private long processMatches(ToIntFunction<List<Row>> processor, BooleanSupplier shouldContinue) {
    if ((matcher == null && filter.providerEventId() == null)
        || !SUPPORTED_FILTER_NAMES.containsAll(filter.toMap().keySet())) {
      return 0;
    }
    long processedCount = 0;
    List<Row> rows = readRowsAfter(new Row("", "", false));
    while (!rows.isEmpty() && shouldContinue.getAsBoolean()) {
      List<Row> matches = rows.stream().filter(Row::isMatch).toList();
      processedCount += matches.isEmpty() ? 0 : processor.applyAsInt(matches);
      rows = readRowsAfter(rows.getLast());
    }
    return processedCount;
  }

  private List<Row> readRowsAfter(Row cursor) {
    QueryBuilder query =
        new QueryBuilder("SELECT source, provider_event_id, body FROM belay.missing_events")
            .where(
                "(source, provider_event_id) > (?, ?)", cursor.source(), cursor.providerEventId())
            .where("source = ?", filter.source())
            .where("provider_event_id = ?", filter.providerEventId())
            .where("occurred_at >= ?", filter.since())
            .where("occurred_at <= ?", until);
    if (filter.type() != null) {
      store
          .database()
          .getEventIndex()
          .addPatternCondition(query, "type", TextPattern.parseWildcards(filter.type()));
    }
    query.append("ORDER BY source, provider_event_id LIMIT " + ROWS_PER_QUERY);
    return store
        .reader()
        .read(sql ->
            query.queryList(
                sql,
                row ->
                    new Row(row.readString(), row.readString(), isMatch(row.readBytesOrNull()))));
  }

  private boolean isMatch(byte @Nullable [] body) {
    return matcher == null || (body != null && matcher.match(body).isMatch());
  }

  private int eraseRows(SqlConnection sql, long actionId, List<Row> rows) throws SQLException {
    Instant now = store.clock().instant();
    var holdersByHash = new HashMap<UUID, Holder>();
    int erasedCount = 0;
    for (Row row : rows) {
      erasedCount +=
          sql.update(
              "DELETE FROM belay.missing_events WHERE source = ? AND provider_event_id = ?",
              row.source(),
              row.providerEventId());
      var key =
          DedupeKey.ofProviderEvent(row.source(), row.providerEventId(), now.plus(DEDUPE_WINDOW));
      holdersByHash.put(key.hash(), Holder.of(key, NO_EVENT));
    }
    for (Holder holder : sql.getDedupeKeyStore().reserveKeys(sql, holdersByHash.values())) {
      if (holder.expiresAt() > now.toEpochMilli()) {
        holdersByHash.remove(holder.hash());
      }
    }
    sql.getDedupeKeyStore().write(sql, holdersByHash.values(), List.of());
    sql.update("UPDATE belay.actions SET done = done + ? WHERE id = ?", erasedCount, actionId);
    return erasedCount;
  }
}
