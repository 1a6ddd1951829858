package dev.belay.internal.store.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.DatabaseKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventTailReaderTest extends SearchTestBase {
  private EventTailReader reader;
  private @Nullable String cursor;

  @Override
  void insertEvents(SqlConnection sql) throws SQLException {
    appendEvent(sql, "old");
  }

  @BeforeEach
  void startTail() {
    reader = new EventTailReader(context);
    cursor = null;
    assertThat(readLabels(SearchFilter.ANY, 10)).isEmpty();
  }

  @Test
  void returnsEachNewMatchOnceOldestFirst() throws SQLException {
    SearchFilter filter = parseFilter("contains", "match");
    for (String label : List.of("match 1", "other", "match 2", "match 3")) {
      commitEvent(label);
    }

    assertThat(readLabels(filter, 2)).containsExactly("match 1", "match 2");
    assertThat(readLabels(filter, 2)).containsExactly("match 3");
    assertThat(readLabels(filter, 2)).isEmpty();
  }

  @Test
  void startsAfterGivenEvent() throws SQLException {
    cursor = commitEvent("first").toString();
    commitEvent("second");

    assertThat(readLabels(SearchFilter.ANY, 10)).containsExactly("second");
  }

  @Test
  void returnsEventThatCommitsAfterNewerOne() throws SQLException {
    assumeTrue(databaseKind == DatabaseKind.POSTGRESQL, "SQLite commits in order");
    var labels = new ArrayList<String>();
    database.read(sql -> {
      sql.update("BEGIN");
      appendEvent(sql, "slow");
      commitEvent("fast");
      labels.addAll(readLabels(SearchFilter.ANY, 10));
      labels.addAll(readLabels(SearchFilter.ANY, 10));
      return sql.update("COMMIT");
    });

    assertThat(labels).containsExactly("fast");
    assertThat(readLabels(SearchFilter.ANY, 10)).containsExactly("slow");
    assertThat(readLabels(SearchFilter.ANY, 10)).isEmpty();
  }

  @Test
  void cursorFromBeforeRestoreStartsNow() throws SQLException {
    cursor = "tail_zzzzzz";
    assertThat(readLabels(SearchFilter.ANY, 10)).isEmpty();
    commitEvent("new");

    assertThat(readLabels(SearchFilter.ANY, 10)).containsExactly("new");
  }

  @Test
  void malformedCursorIsRejected() {
    for (String text : List.of("abc", "tail_", "tail_5.3.9", "tail_1.2", "tail_-1")) {
      assertThatThrownBy(() -> reader.readPage(SearchFilter.ANY, PageRequest.of(1, text)))
          .as(text)
          .isInstanceOf(OperationException.class);
    }
  }

  private List<String> readLabels(SearchFilter filter, int limit) {
    Page<EventSummary> page = reader.readPage(filter, PageRequest.of(limit, cursor));
    cursor = page.next();
    return page.data().stream().map(EventSummary::type).toList();
  }

  private EventId commitEvent(String label) throws SQLException {
    return database.write(sql -> appendEvent(sql, label));
  }

  private EventId appendEvent(SqlConnection sql, String label) throws SQLException {
    long seq = database.getEventIndex().allocateSeqs(sql, 1).getFirst();
    insertEvent(sql, seq, label);
    return new EventId(seq, SALT);
  }
}
