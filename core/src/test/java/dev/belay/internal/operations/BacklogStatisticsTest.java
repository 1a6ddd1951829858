package dev.belay.internal.operations;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.store.operations.QueueSample;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.VirtualTimeTestBase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BacklogStatisticsTest extends VirtualTimeTestBase {

  private void executeUpdate(String statement) throws SQLException {
    database.write(sql -> sql.update(statement));
  }

  @Test
  void largeBacklogIsCountedInBackgroundAndSmallBacklogSynchronously() throws SQLException {
    engine.restart();
    var statistics = new BacklogStatistics(engine.getStore().getContext());
    engine.kill();
    int largeCount = BacklogStatistics.MAX_SYNCHRONOUS_COUNT + 10;
    executeUpdate(
        """
        WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < %d)
        INSERT INTO belay.open_deliveries (id, destination, state, queued_at, updated_at, size, dead_reason)
        SELECT n, '@tenant' || n || '/endpoint', 'dead', 0, 0, 0, 'gone' FROM counted
        """
            .formatted(largeCount));
    assertThat(statistics.readQueueCounts())
        .containsExactly(new QueueCounts(SearchFilter.TENANTS, 0, 0, 0, largeCount, null));

    executeUpdate("DELETE FROM belay.open_deliveries WHERE id = 1");
    assertThat(statistics.readDeadLetterGroups())
        .extracting(DeadLetterGroup::count)
        .containsExactly((long) largeCount);
    clock.advance(ofMinutes(5));
    statistics.refresh();
    assertThat(statistics.readDeadLetterGroups())
        .extracting(DeadLetterGroup::count)
        .containsExactly(largeCount - 1L);

    // Another node finishes an erasure.
    executeUpdate("UPDATE belay.open_deliveries SET dead_reason = 'its content was erased'");
    executeUpdate(
        """
        INSERT INTO belay.actions (kind, filter, routes, reason, matched, last_seq, created_at, finished_at)
        VALUES ('erase', '{}', 0, 'request', 0, 0, 0, 0)
        """);
    assertThat(statistics.readDeadLetterGroups())
        .extracting(DeadLetterGroup::cause)
        .containsExactly("its content was erased");

    executeUpdate("DELETE FROM belay.open_deliveries WHERE id > 3");
    assertThat(statistics.readDeadLetterGroups())
        .extracting(DeadLetterGroup::count)
        .containsExactly(2L);
  }

  @Test
  void groupsByCodeCountReasonsThatDifferOnlyInDetails() throws SQLException {
    engine.restart();
    var statistics = new BacklogStatistics(engine.getStore().getContext());
    engine.kill();
    executeUpdate(
        """
        WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 150)
        INSERT INTO belay.open_deliveries (id, destination, state, queued_at, updated_at, size, dead_reason, reason_code)
        SELECT n, 'shop', 'dead', 0, 0, 0, 'transform: ' || n, CASE WHEN n < 150 THEN 'transform-failed' END FROM counted
        """);

    assertThat(statistics.readDeadLetterGroups()).hasSize(DeadLetterGroup.MAX_LISTED);
    assertThat(statistics.readDeadLetterGroupsByCode())
        .extracting(DeadLetterGroup::count)
        .containsExactly(149L, 1L);
  }

  @Test
  void samplesAreCappedAndCurrentWhileCachedCountsAreOld() throws SQLException {
    engine.restart();
    var statistics = new BacklogStatistics(engine.getStore().getContext());
    engine.kill();
    statistics.refresh();
    executeUpdate(
        """
        INSERT INTO belay.open_deliveries
          (id, destination, state, due_at, queued_at, failures, order_key, dead_reason, updated_at, size)
        VALUES (1, 'shop~1', 'pending', 30, 1, 0, NULL, NULL, 0, 0),
               (2, 'shop~1', 'pending', 20, 2, 1, NULL, NULL, 0, 0),
               (3, 'shop~1', 'pending', 10, 3, 0, NULL, NULL, 0, 0),
               (4, 'shop~2', 'dead', NULL, 4, 1, 'k', 'gone', 0, 0),
               (5, 'shop~2', 'held', NULL, 5, 0, 'k', NULL, 0, 0)
        """);

    assertThat(statistics.getCachedQueueCounts()).isEmpty();
    assertThat(statistics.sampleQueues(List.of("shop~2", "shop~1", "idle"), 2))
        .containsExactly(
            new QueueSample("idle", 0, 0, 0, 0, null),
            new QueueSample("shop~1", 2, 2, 1, 0, null),
            new QueueSample("shop~2", 0, 0, 0, 1, "gone"));
    assertThat(statistics.sampleHeldCounts(List.of("shop", "idle"), 2))
        .isEqualTo(Map.of("shop", 1L, "idle", 0L));
    assertThat(statistics.sampleQueues(List.of(), 2)).isEmpty();
  }

  @Test
  void sampleQueuesAcceptsThousandsOfQueueNames() {
    engine.restart();
    var statistics = new BacklogStatistics(engine.getStore().getContext());
    List<String> queueNames = IntStream.range(0, 3_000).mapToObj(index -> "queue" + index).toList();

    assertThat(statistics.sampleQueues(queueNames, 1_000)).hasSameSizeAs(queueNames);
  }
}
