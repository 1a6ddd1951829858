package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.text.LabelTruncator;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.SearchFilter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Erases values from the stored filters of earlier actions. */
final class ActionFilterEraser {
  private static final String STOPPED_ERROR =
      "It stopped early, because an erasure removed a value of its filter.";

  /** The filters that quote the response of a receiver. Many events can share such a value. */
  private static final Set<String> RESPONSE_FILTER_NAMES = Set.of("cause", "outcome");

  private static final Set<String> ERASABLE_NAMES =
      Stream.concat(
              BulkActionState.Definition.PERSONAL_FILTER_NAMES.stream(),
              RESPONSE_FILTER_NAMES.stream())
          .collect(Collectors.toUnmodifiableSet());

  private static final String SELECT_FILTERS =
      ERASABLE_NAMES.stream()
          .map(name -> "filter LIKE '%\"" + name + "\":%'")
          .collect(
              Collectors.joining(
                  " OR ",
                  "SELECT id, filter, finished_at FROM belay.actions WHERE kind <> 'erase' AND (",
                  ") ORDER BY id"));

  private record StoredFilter(long actionId, Map<String, String> values, boolean isFinished) {}

  private final List<StoredFilter> filters;

  /** Reads the filters, so that the writer does not have to. Blocks. */
  ActionFilterEraser(ReadExecutor reader) {
    filters =
        reader.read(sql ->
            sql.queryList(
                SELECT_FILTERS,
                row ->
                    new StoredFilter(
                        row.readLong(),
                        BulkActionRepository.parseFilterJson(row.readString()),
                        row.readLongOrNull() != null)));
  }

  /**
   * Erases the values that equal one of {@code erasedValues}. A running action keeps a cause or an
   * outcome, which its remaining deliveries have too.
   */
  void eraseEqualValues(SqlConnection sql, Set<String> erasedValues) throws SQLException {
    for (StoredFilter filter : filters) {
      eraseValues(
          sql,
          filter,
          (name, value) ->
              (filter.isFinished() || !RESPONSE_FILTER_NAMES.contains(name))
                  && (erasedValues.contains(value)
                      || erasedValues.contains(LabelTruncator.truncate(value))));
    }
  }

  Stream<String> streamValues() {
    return filters.stream().flatMap(filter -> filter.values().values().stream());
  }

  /** Erases the values that {@code isPersonal} accepts. */
  void eraseMatchingValues(SqlConnection sql, Predicate<String> isPersonal) throws SQLException {
    for (StoredFilter filter : filters) {
      eraseValues(sql, filter, (_, value) -> isPersonal.test(value));
    }
  }

  private static void eraseValues(
      SqlConnection sql, StoredFilter filter, BiPredicate<String, String> shouldErase)
      throws SQLException {
    var values = new TreeMap<>(filter.values());
    values.replaceAll((name, value) ->
        ERASABLE_NAMES.contains(name)
                && !value.equals(BulkAction.REDACTED_VALUE)
                && shouldErase.test(name, value)
            ? BulkAction.REDACTED_VALUE
            : value);
    if (!values.equals(filter.values())) {
      // An action with a selection does not need these values to continue.
      sql.update(
          "UPDATE belay.actions SET filter = ?, error = CASE WHEN finished_at IS NULL THEN coalesce(error, ?) ELSE error END WHERE id = ?",
          JsonMapper.shared().writeValueAsString(values),
          values.containsKey(SearchFilter.CONTAINS) ? null : STOPPED_ERROR,
          filter.actionId());
    }
  }
}
