package dev.belay.internal.store.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.internal.text.BodyMatcher;
import dev.belay.model.operations.SearchFilter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Erases the text that an erasure's filter names from the rows that belong to no stored event:
 * earlier actions' filters, rejected requests, and the progress of ordering keys, which outlives
 * its events. Every method blocks.
 */
public final class SearchTextEraser {
  private static final int KEYS_PER_QUERY = 512;

  private record OrderKey(String destination, String key) {}

  private final StoreContext store;
  private final SearchFilter filter;
  private final @Nullable BodyMatcher matcher;

  public SearchTextEraser(StoreContext store, SearchFilter filter) {
    this.store = store;
    this.filter = filter;
    this.matcher = filter.contains() == null ? null : new BodyMatcher(filter.contains());
  }

  /** {@code shouldContinue} is called before each batch of ordering keys. */
  public void eraseText(BooleanSupplier shouldContinue) {
    Set<String> names = filter.toMap().keySet();
    if (Collections.disjoint(names, BulkActionState.Definition.PERSONAL_FILTER_NAMES)) {
      return;
    }
    var filterEraser = new ActionFilterEraser(store.reader());
    Set<String> filterValues =
        filterEraser.streamValues().filter(this::isMatch).collect(Collectors.toSet());
    List<Long> rejectionIds = findMatchingRejections();
    store.commit(sql -> {
      filterEraser.eraseMatchingValues(sql, filterValues::contains);
      return sql.update(
          "UPDATE belay.rejections SET detail = ? WHERE id {in}",
          EventEraser.ERASED_TEXT,
          rejectionIds);
    });
    // With another filter, a matching key may belong to events that are not selected.
    if (names.size() == 1 && !names.iterator().next().startsWith("provider_event_id")) {
      deleteMatchingKeys(shouldContinue);
    }
  }

  private boolean isMatch(String value) {
    return value.equals(filter.key())
        || value.equals(ColumnCodec.encodeKey(filter.key()))
        || value.equals(filter.providerEventId())
        || Stream.of(filter.keyPrefix(), filter.providerEventIdPrefix())
            .anyMatch(prefix -> prefix != null && value.startsWith(prefix))
        || (matcher != null && matcher.match(value.getBytes(UTF_8)).isMatch());
  }

  /** The table has a bounded number of rows for each source. */
  private List<Long> findMatchingRejections() {
    var ids = new ArrayList<Long>();
    return store
        .reader()
        .read(sql -> {
          sql.forEachRow(
              "SELECT id, detail FROM belay.rejections",
              row -> {
                long id = row.readLong();
                if (isMatch(row.readString())) {
                  ids.add(id);
                }
              });
          return ids;
        });
  }

  private void deleteMatchingKeys(BooleanSupplier shouldContinue) {
    List<OrderKey> keys = readKeysAfter(new OrderKey("", ""));
    while (!keys.isEmpty() && shouldContinue.getAsBoolean()) {
      List<@Nullable Object[]> rows =
          keys.stream()
              .filter(key -> isMatch(key.key()))
              .map(key -> BulkStatement.toRow(key.destination(), key.key()))
              .toList();
      if (!rows.isEmpty()) {
        store.commit(sql -> sql.updateBulk(EventEraser.DELETE_KEY_PROGRESS, rows));
      }
      keys = readKeysAfter(keys.getLast());
    }
  }

  private List<OrderKey> readKeysAfter(OrderKey cursor) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                """
                SELECT destination, order_key FROM belay.order_keys WHERE (destination, order_key) > (?, ?)
                ORDER BY destination, order_key LIMIT ? + 0
                """,
                row -> new OrderKey(row.readString(), row.readString()),
                cursor.destination(),
                cursor.key(),
                KEYS_PER_QUERY));
  }
}
