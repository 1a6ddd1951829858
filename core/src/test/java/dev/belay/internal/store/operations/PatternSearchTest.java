package dev.belay.internal.store.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.sqlite.SqliteEventIndex;
import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.spi.TypeFilter;
import dev.belay.testing.DatabaseKind;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each event is in a block of its own, so on SQLite only the block index can find it. */
class PatternSearchTest extends SearchTestBase {
  private static final int BLOCK_SIZE = 2048;
  private static final String LONG_LABEL = "arn:" + "0123456789".repeat(9);
  private static final List<String> LABELS =
      Arrays.asList(
          "invoice.paid",
          "invoice.line.paid",
          "Invoice.paid",
          "invoice_paid",
          "invoice.*",
          "a%_?[b]\\c",
          "é😀\0z",
          LONG_LABEL,
          null,
          "last");

  @Override
  void insertEvents(SqlConnection sql) throws SQLException {
    for (int index = 0; index < LABELS.size(); index++) {
      insertEvent(sql, 1 + (long) index * BLOCK_SIZE, LABELS.get(index));
    }
    while (databaseKind == DatabaseKind.SQLITE && SqliteEventIndex.indexNextBlock(sql)) {
      // Each call indexes one block.
    }
  }

  @Test
  void typeWildcardsMatchAsInRouting() {
    for (String pattern :
        List.of(
            "invoice.*",
            "*.paid",
            "in*.*.p*d",
            "*",
            "invoice_*",
            "a%*",
            "*_?[b]\\c",
            "?*",
            "arn:0*")) {
      var types = new TypeFilter(List.of(pattern));

      assertThat(listLabels("type", pattern))
          .as(pattern)
          .isEqualTo(LABELS.stream().filter(types::accepts).toList());
    }
  }

  @Test
  void asteriskIsLiteralInKeysAndWhenEscaped() {
    assertThat(listLabels("type", "invoice.\\*")).containsExactly("invoice.*");
    for (String name : List.of("key", "key_prefix", "provider_event_id")) {
      assertThat(listLabels(name, "invoice.*")).as(name).containsExactly("invoice.*");
    }
    assertThat(listLabels("key", "invoice")).isEmpty();
  }

  @Test
  void prefixMatchesStartExactly() {
    for (String prefix :
        List.of("invoice.", "paid", "a%_?[b]\\", "%", "é", "é😀\0", "arn:01", LONG_LABEL)) {
      List<String> expectedLabels =
          LABELS.stream().filter(label -> label != null && label.startsWith(prefix)).toList();

      assertThat(listLabels("key_prefix", prefix)).as(prefix).isEqualTo(expectedLabels);
      assertThat(listLabels("provider_event_id_prefix", prefix)).isEqualTo(expectedLabels);
    }
  }

  @Test
  void prefixSearchSkipsBlocksOnSqlite() throws SQLException {
    SearchFilter filter = parseFilter("key_prefix", "Inv");
    List<EventIndex.Range> ranges =
        database.read(sql -> database.getEventIndex().findCandidateRanges(sql, filter));

    assertThat(ranges.getFirst().firstSeq())
        .isEqualTo(databaseKind == DatabaseKind.SQLITE ? 2 * BLOCK_SIZE : 0);
  }

  @Test
  void eventIdPrefixMatchesAtEveryLength() {
    List<EventId> ids = listEvents().stream().map(EventSummary::id).toList();
    String id = ids.get(3).toString();
    for (int length = "evt_".length() + 1; length <= id.length(); length++) {
      String prefix = id.substring(0, length);

      assertThat(listEvents("event_id_prefix", prefix + "…"))
          .extracting(EventSummary::id)
          .isEqualTo(ids.stream().filter(other -> other.toString().startsWith(prefix)).toList());
    }
    assertThat(listEvents("event_id_prefix", id.replace("evt_", "MSG_"))).hasSize(1);
    assertThat(listEvents("event_id_prefix", "evt_1")).isEmpty();
  }

  private List<String> listLabels(String name, String value) {
    return listEvents(name, value).stream().map(EventSummary::type).toList();
  }

  /** Returns the oldest event first. */
  private List<EventSummary> listEvents(String... filterNamesAndValues) {
    return new SearchRepository(context.reader(), database.getEventIndex())
        .searchEvents(parseFilter(filterNamesAndValues), PageRequest.first(50))
        .data()
        .reversed();
  }
}
