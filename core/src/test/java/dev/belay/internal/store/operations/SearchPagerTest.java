package dev.belay.internal.store.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.sqlite.SqliteEventIndex;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.ScanProgress;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.DatabaseKind;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Event {@code n} has the sequence number {@code 10 * n}, so the events span several slices. Every
 * thousandth mentions Alice and has two deliveries.
 */
class SearchPagerTest extends SearchTestBase {
  private static final int EVENT_COUNT = 10_500;
  private static final SearchFilter ALICE = parseFilter("contains", "Alice@example.com");
  private static final List<Long> ALICE_SEQS =
      LongStream.rangeClosed(1, 10).map(n -> n * 10_000).boxed().toList().reversed();
  private static final Duration UNLIMITED = Duration.ofDays(1);

  @Override
  void insertEvents(SqlConnection sql) throws SQLException {
    sql.update(
        """
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
        INSERT INTO belay.events (seq, salt, source, tenant, type, received_at, size, unrouted)
        SELECT 10 * n, 7, 'in', CASE WHEN n % 5000 = 0 THEN 'acme' END, 't' || (n % 3), 10 * n, 21, 0 FROM numbers
        """,
        EVENT_COUNT);
    sql.update(
        """
        INSERT INTO belay.payloads (seq, method, sha256, headers, body)
        SELECT seq, 'POST', ?, '', CASE WHEN seq % 10000 = 0 THEN ? ELSE ? END FROM belay.events
        """,
        new byte[1],
        "e=alice%40example.com".getBytes(UTF_8),
        "e=carol%40example.com".getBytes(UTF_8));
    sql.update(
        """
        INSERT INTO belay.closed_deliveries (id, destination, state, updated_at, attempts, replays)
        SELECT seq << 12, 'a', 'delivered', 0, 1, 0 FROM belay.events WHERE seq % 20 = 0
        UNION ALL SELECT (seq << 12) + 1, 'b', 'delivered', 0, 1, 0 FROM belay.events WHERE seq % 10000 = 0
        """);
    insertEvent(sql, 1, "empty", new byte[0]);
    // The text spans the boundary at which both databases split a large body.
    insertEvent(sql, 2, "large", (" ".repeat((4 << 20) - 3) + "needle").getBytes(UTF_8));
    sql.update("UPDATE belay.events SET erased_at = 5 WHERE seq IN (1, 50000)");
    if (databaseKind == DatabaseKind.SQLITE) {
      sql.update("INSERT INTO tenant_log SELECT seq, tenant FROM events WHERE tenant IS NOT NULL");
      while (SqliteEventIndex.indexNextBlock(sql)) {
        // Each call indexes one block.
      }
    }
  }

  @Test
  void partialPagesReportProgressAndFindEachMatchOnce() {
    List<Page<EventSummary>> pages = readAllPages(createEventPager(Duration.ZERO), ALICE, 50);

    assertThat(pages).hasSizeGreaterThan(2);
    assertThat(pages.stream().flatMap(page -> getSeqs(page).stream())).isEqualTo(ALICE_SEQS);
    assertThat(pages.stream().map(page -> page.scan().progress())).isSorted();
    ScanProgress firstScan = pages.getFirst().scan();
    long lastScannedSeq = 10 * (EVENT_COUNT - firstScan.scanned() + 1);
    assertThat(firstScan.reachedAt()).isEqualTo(Instant.ofEpochMilli(lastScannedSeq));
    assertThat(firstScan.progress()).isBetween(0.35, 0.5);
    assertThat(pages.getLast().scan()).isEqualTo(new ScanProgress(EVENT_COUNT + 2, null, 1));
  }

  @Test
  void pageLimitSplitsDeliveriesOfOneEvent() {
    List<DeliverySummary> deliveries =
        readAllPages(createDeliveryPager(), ALICE, 3).stream()
            .peek(page -> assertThat(page.data()).hasSizeLessThanOrEqualTo(3))
            .flatMap(page -> page.data().stream())
            .toList();

    assertThat(deliveries)
        .extracting(delivery -> delivery.id().toDatabaseKey())
        .isEqualTo(
            ALICE_SEQS.stream()
                .flatMap(seq -> List.of((seq << 12) + 1, seq << 12).stream())
                .toList());
  }

  @Test
  void otherFiltersNarrowBodySearch() {
    Page<EventSummary> messages = readFirstPage(ALICE.toBuilder().tenant("acme").build());

    assertThat(getSeqs(messages)).containsExactly(100_000L, 50_000L);
    assertThat(messages.scan().scanned()).isEqualTo(2);
    assertThat(messages.data())
        .extracting(EventSummary::erasedAt)
        .containsExactly(null, Instant.ofEpochMilli(5));
    assertThat(getSeqs(readFirstPage(ALICE.toBuilder().type("t0").build())))
        .containsExactly(90_000L, 60_000L, 30_000L);
    assertThat(createDeliveryPager().countMatches(ALICE.toBuilder().destination("b").build()))
        .isEqualTo(new MatchCount(10, true));
  }

  @Test
  void largeBodyIsSearchedAcrossItsParts() {
    SearchFilter filter = parseFilter("contains", "needle", "until", "1970-01-01T00:00:01Z");

    assertThat(getSeqs(readFirstPage(filter))).containsExactly(2L);
  }

  @Test
  void previousCursorReturnsNewerPage() {
    SearchPager<EventSummary> pager = createEventPager(UNLIMITED);
    for (SearchFilter filter : List.of(parseFilter("type", "t1"), ALICE)) {
      Page<EventSummary> first = pager.readPage(filter, PageRequest.first(3));
      Page<EventSummary> second = pager.readPage(filter, PageRequest.of(3, first.next()));
      Page<EventSummary> third = pager.readPage(filter, PageRequest.of(3, second.next()));
      Page<EventSummary> newer = pager.readPage(filter, PageRequest.of(3, third.previous()));
      Page<EventSummary> newest = pager.readPage(filter, PageRequest.of(4, newer.previous()));

      assertThat(first.previous()).isNull();
      assertThat(newer.data()).isEqualTo(second.data());
      assertThat(pager.readPage(filter, PageRequest.of(3, newer.next())).data())
          .isEqualTo(third.data());
      assertThat(newest.data()).isEqualTo(first.data());
      assertThat(newest.previous()).isNull();
    }
  }

  @Test
  void countIsLowerBoundAboveMaximumOrAfterTimeBudget() {
    SearchFilter oneThird = parseFilter("type", "t1");

    assertThat(createEventPager(UNLIMITED).countMatches(oneThird))
        .isEqualTo(new MatchCount(EVENT_COUNT / 3, true));
    assertThat(createEventPager(UNLIMITED).countMatches(SearchFilter.ANY))
        .isEqualTo(new MatchCount(MatchCount.MAX_COUNT, false));
    assertThat(createDeliveryPager().countMatches(SearchFilter.ANY))
        .isEqualTo(new MatchCount(EVENT_COUNT / 2 + 10, true));
    assertThat(createEventPager(UNLIMITED).countMatches(parseFilter("type", "none")))
        .isEqualTo(new MatchCount(0, true));
    assertThat(createEventPager(Duration.ZERO).countMatches(oneThird).exact()).isFalse();
    MatchCount partialCount = createEventPager(Duration.ZERO).countMatches(ALICE);
    assertThat(partialCount.exact()).isFalse();
    assertThat(partialCount.count()).isBetween(1L, 9L);
  }

  @Test
  void scannerReadsRangeOldestFirstWithOrWithoutContains() {
    assertThat(scanRange(ALICE, 20_000, 40_000)).containsExactly(20_000L, 30_000L, 40_000L);
    assertThat(scanRange(SearchFilter.ANY, 32_700, 32_830))
        .isEqualTo(LongStream.rangeClosed(3_270, 3_283).map(n -> 10 * n).boxed().toList());
    assertThat(scanRange(ALICE, 200_000, 300_000)).isEmpty();
  }

  @Test
  void sqlSearchRejectsContains() {
    var query = SearchQuery.createNewestFirst(ALICE, Set.of(), Long.MAX_VALUE);
    EventIndex index = database.getEventIndex();

    assertThatThrownBy(() -> database.read(sql -> new EventSearch(sql, index, query).count()))
        .isInstanceOf(OperationException.class)
        .hasMessage("This operation does not support the filter contains.");
    assertThatThrownBy(() -> database.read(sql -> new DeliverySearch(sql, index, query).list(1)))
        .isInstanceOf(OperationException.class);
    assertThatThrownBy(() -> database.read(sql -> new DeliveryCounter(sql, index, query).count()))
        .isInstanceOf(OperationException.class);
  }

  private List<Long> scanRange(SearchFilter filter, long firstSeq, long lastSeq) {
    var scanner = new BodyScanner(context);
    var seqs = new ArrayList<Long>();
    ScanChunk<EventSummary> chunk =
        scanner.scanEvents(filter, new EventIndex.Range(firstSeq, lastSeq), 2);
    while (true) {
      chunk.matches().forEach(event -> seqs.add(event.id().seq()));
      if (chunk.isFinished()) {
        return seqs;
      }
      chunk = scanner.scanEvents(chunk.remainder(), 2);
    }
  }

  private static <T> List<Page<T>> readAllPages(
      SearchPager<T> pager, SearchFilter filter, int limit) {
    var pages = new ArrayList<>(List.of(pager.readPage(filter, PageRequest.first(limit))));
    while (pages.getLast().next() != null) {
      pages.add(pager.readPage(filter, PageRequest.of(limit, pages.getLast().next())));
    }
    return pages;
  }

  private Page<EventSummary> readFirstPage(SearchFilter filter) {
    return createEventPager(UNLIMITED).readPage(filter, PageRequest.first(50));
  }

  private SearchPager<EventSummary> createEventPager(Duration timeBudget) {
    return SearchPager.createForEvents(context.reader(), database.getEventIndex(), timeBudget);
  }

  private SearchPager<DeliverySummary> createDeliveryPager() {
    return SearchPager.createForDeliveries(
        context.reader(), database.getEventIndex(), Set.of(), UNLIMITED);
  }

  private static List<Long> getSeqs(Page<EventSummary> page) {
    return page.data().stream().map(event -> event.id().seq()).toList();
  }
}
