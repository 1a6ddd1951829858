package dev.belay.internal.store.sqlite;

import static dev.belay.internal.event.AdmissionResult.Status.DUPLICATE;
import static dev.belay.internal.event.AdmissionResult.Status.NEW;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.ingest.EventInsertBatch;
import dev.belay.testing.TestEventBuilder;
import dev.belay.testing.VirtualScheduler;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteDedupeKeyStoreTest {
  private final VirtualScheduler clock = new VirtualScheduler();
  @TempDir Path directory;
  private SqliteDatabase database;
  private EventStore store;

  @BeforeEach
  void openDatabase() {
    database = SqliteDatabase.open(directory);
    store = new EventStore(database, clock.createLoop(() -> true), Runnable::run, Runnable::run);
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @Test
  void duplicatesAreDetectedAcrossCompactionAndRestart() throws SQLException {
    var storedEvents = new ArrayList<TestEventBuilder>();
    for (long expectedLogSize : List.of(3_000, 1, 3_001)) {
      List<TestEventBuilder> newEvents = TestEventBuilder.events(storedEvents.size() + "-", 3_000);
      assertThat(storeEvents(newEvents)).containsOnly(NEW);
      storedEvents.addAll(newEvents);

      store.runMaintenance();
      store.runMaintenance();

      assertThat(countRows("key_log")).isEqualTo(expectedLogSize);
      assertThat(storeEvents(storedEvents)).containsOnly(DUPLICATE);
      reopenDatabase();
      assertThat(storeEvents(storedEvents)).containsOnly(DUPLICATE);
    }
  }

  @Test
  void interruptedCompactionLosesNoKey() throws SQLException {
    List<TestEventBuilder> events = TestEventBuilder.events("e", 40_000);
    storeEvents(events);
    store.runMaintenance();
    store.runMaintenance();
    assertThat(countRows("dedupe_keys")).isBetween(1L, 39_999L);

    reopenDatabase();
    assertThat(storeEvents(events)).containsOnly(DUPLICATE);
    for (int i = 0; i < 3; i++) {
      store.runMaintenance();
    }

    assertThat(countRows("dedupe_keys")).isEqualTo(40_000);
    assertThat(countRows("key_log")).isEqualTo(1);
  }

  @Test
  void rolledBackKeysAreDiscardedWithoutAffectingOthers() {
    storeEvents(TestEventBuilder.events("committed", 10));
    List<TestEventBuilder> rolledBackEvents = TestEventBuilder.events("lost", 2_000);
    assertThatThrownBy(() ->
            database.write(sql -> {
              EventInsertBatch.storeEvents(
                  sql, database.getEventIndex(), toIncomingEvents(rolledBackEvents), 0);
              throw new SQLException("the disk is full");
            }))
        .hasMessage("the disk is full");

    assertThat(storeEvents(TestEventBuilder.events("later", 10))).containsOnly(NEW);
    assertThat(storeEvents(rolledBackEvents)).containsOnly(NEW);
    for (String idPrefix : List.of("committed", "later", "lost")) {
      assertThat(storeEvents(TestEventBuilder.events(idPrefix, 10))).containsOnly(DUPLICATE);
    }
  }

  @Test
  void compactionRetainsNewestHolderOfReusedKey() throws SQLException {
    List<TestEventBuilder> events = TestEventBuilder.events("e", 3_000);
    storeEvents(events);
    clock.advance(ofDays(36));
    assertThat(storeEvents(events)).containsOnly(NEW);

    store.runMaintenance();
    store.runMaintenance();

    assertThat(countRows("key_log")).isEqualTo(1);
    assertThat(storeEvents(events)).containsOnly(DUPLICATE);
  }

  private void reopenDatabase() {
    closeDatabase();
    openDatabase();
  }

  private long countRows(String table) throws SQLException {
    return database.read(sql -> sql.queryLong("SELECT count(*) FROM " + table));
  }

  private List<AdmissionResult.Status> storeEvents(List<TestEventBuilder> events) {
    return store.getEventWriter().storeEvents(toIncomingEvents(events)).join().stream()
        .map(AdmissionResult::status)
        .toList();
  }

  private List<IncomingEvent> toIncomingEvents(List<TestEventBuilder> events) {
    return events.stream().map(event -> event.toIncomingEvent(clock.instant(), List.of())).toList();
  }
}
