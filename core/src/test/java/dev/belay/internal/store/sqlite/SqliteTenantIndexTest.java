package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.internal.store.FaultInjectingDatabase.Fault;
import dev.belay.internal.store.operations.EventSearch;
import dev.belay.internal.store.operations.SearchQuery;
import dev.belay.internal.store.tenant.MessageSearch;
import dev.belay.internal.tenant.PublishProcessor;
import dev.belay.internal.tenant.PublishRequest;
import dev.belay.internal.tenant.TenantEditor;
import dev.belay.model.EventId;
import dev.belay.model.LedgerException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.VirtualScheduler;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteTenantIndexTest {
  private static final List<String> TENANTS = List.of("a", "b", "c");
  private static final int MESSAGE_COUNT = SqliteTenantIndex.INDEXING_THRESHOLD + 3_000;
  private static final Instant PUBLISHED_AT = Instant.parse("2030-01-01T00:00:00Z");

  private final Map<String, List<EventId>> expectedIdsByTenant = new HashMap<>();
  private FaultInjectingDatabase database;
  private EventStore store;

  @BeforeEach
  void publishMessages(@TempDir Path directory) {
    database = new FaultInjectingDatabase(SqliteDatabase.open(directory));
    var clock = new VirtualScheduler().createLoop(() -> true);
    store = new EventStore(database, clock, Runnable::run, Runnable::run);
    TENANTS.forEach(id ->
        new TenantEditor(store.createTenantStore()).getOrCreateTenant(id, TenantSettings.of(id)));

    // The writer's tasks are queued and run manually, so that many messages share each commit.
    Queue<Runnable> writerTasks = new ArrayDeque<>();
    var messageWriter =
        new EventStore(database, clock, writerTasks::add, Runnable::run)
            .createTenantStore()
            .createMessageWriter(new PublishProcessor());
    for (String tenant : TENANTS) {
      expectedIdsByTenant.put(tenant, new ArrayList<>());
    }
    for (int batchStart = 0; batchStart < MESSAGE_COUNT; batchStart += 500) {
      var results =
          IntStream.range(batchStart, Math.min(MESSAGE_COUNT, batchStart + 500))
              .mapToObj(i ->
                  Map.entry(
                      TENANTS.get(i % 3),
                      messageWriter.publish(createRequest(TENANTS.get(i % 3)), 0)))
              .toList();
      while (!writerTasks.isEmpty()) {
        writerTasks.remove().run();
      }
      results.forEach(entry ->
          expectedIdsByTenant
              .get(entry.getKey())
              .add(0, entry.getValue().join().message().event()));
    }
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @Test
  void eachMessageIsFoundOnceBeforeDuringAndAfterIndexing() throws SQLException {
    assertAllMessagesAreFound();

    var commitCount = new AtomicInteger();
    database.setFaultSupplier(
        () -> commitCount.incrementAndGet() > 50 ? Fault.COMMIT_FAILS : Fault.NONE);
    assertThatThrownBy(
            () -> database.runMaintenance(store.getContext().reader(), store.getContext().writer()))
        .isInstanceOf(LedgerException.class);
    assertThat(database.countRows("tenant_index"))
        .isBetween(1L, SqliteTenantIndex.INDEXING_THRESHOLD - 1L);
    assertAllMessagesAreFound();

    database.setFaultSupplier(() -> Fault.NONE);
    store.runMaintenance();
    assertThat(database.countRows("tenant_log"))
        .isEqualTo(MESSAGE_COUNT - SqliteTenantIndex.INDEXING_THRESHOLD);
    assertAllMessagesAreFound();
  }

  @Test
  void deletedMessageIsRemovedFromIndexAndLog() {
    store.runMaintenance();

    database.execute("DELETE FROM events WHERE tenant <> 'a'");

    assertThat(database.countRows("tenant_index") + database.countRows("tenant_log"))
        .isEqualTo(expectedIdsByTenant.get("a").size());
    assertThat(listMessageIds("a")).isEqualTo(expectedIdsByTenant.get("a"));
  }

  private void assertAllMessagesAreFound() throws SQLException {
    for (String tenant : TENANTS) {
      assertThat(listMessageIds(tenant)).isEqualTo(expectedIdsByTenant.get(tenant));
      var query =
          SearchQuery.createNewestFirst(
              SearchFilter.builder().tenant(tenant).build(), Set.of(), Long.MAX_VALUE);
      long eventCount =
          database.read(sql -> new EventSearch(sql, database.getEventIndex(), query).count());
      assertThat(eventCount).isEqualTo(expectedIdsByTenant.get(tenant).size());
    }
  }

  private List<EventId> listMessageIds(String tenant) {
    MessageSearch messageSearch = store.createTenantStore().getMessageSearch();
    var messageIds = new ArrayList<EventId>();
    Page<TenantMessage> page = null;
    do {
      var pageRequest = PageRequest.of(250, page == null ? null : page.next());
      page =
          messageSearch.list(
              tenant,
              store.createTenantStore().createVisibility(null),
              MessageFilter.ANY,
              pageRequest);
      page.data().forEach(message -> messageIds.add(message.event()));
    } while (page.next() != null);
    return messageIds;
  }

  private static PublishRequest createRequest(String tenant) {
    NewMessage message = NewMessage.json("t", "{}");
    return new PublishRequest(
        tenant,
        message,
        Sha256.hashBytes(message.payload()),
        _ -> List.of(),
        null,
        PUBLISHED_AT,
        Traceparent.createRoot(),
        null,
        MESSAGE_COUNT,
        true,
        false);
  }
}
