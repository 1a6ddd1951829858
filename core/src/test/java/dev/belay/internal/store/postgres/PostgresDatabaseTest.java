package dev.belay.internal.store.postgres;

import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.internal.store.SqliteToPostgresCopier;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.internal.store.delivery.ClaimParameters;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.internal.store.delivery.DeliveryRepository;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.internal.store.delivery.JobLoader;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.EventDetails;
import dev.belay.spi.OrderingPolicy;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.SimulatedEngine;
import dev.belay.testing.TestDestinationBuilder;
import dev.belay.testing.TestPostgres;
import dev.belay.testing.VirtualScheduler;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

class PostgresDatabaseTest {
  private final DatabaseLocation.Postgres location = TestPostgres.createDatabase();
  private final VirtualScheduler clock = new VirtualScheduler();
  private final FakeReceiver receiver = new FakeReceiver(clock);

  private SimulatedEngine createEngine(Database database) {
    var engine = new SimulatedEngine(clock, database, new SplittableRandom(1), receiver);
    engine.configure(
        new TestDestinationBuilder("app", receiver).versioned(OrderingPolicy.OnStale.SKIP));
    return engine;
  }

  @Test
  void concurrentlyStartingNodesMigrateOnce() {
    ExecutorService executor = Executors.newFixedThreadPool(4);
    var openFutures =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(() -> PostgresDatabase.open(location), executor))
            .limit(4)
            .toList();
    for (var openFuture : openFutures) {
      try (var database = openFuture.join()) {
        assertThat(new FaultInjectingDatabase(database).countRows("migrations WHERE version = 1"))
            .isEqualTo(1);
      }
    }
    executor.shutdown();
  }

  @Test
  void databaseWithNewerFormatIsRejected() throws SQLException {
    try (var database = PostgresDatabase.open(location)) {
      database.write(sql -> sql.update("INSERT INTO belay.migrations VALUES (999)"));
    }
    assertThatThrownBy(() -> PostgresDatabase.open(location))
        .hasMessageContaining("format 999, which a newer Belay wrote");
  }

  @Test
  void writerEnablesSynchronousCommitWhenServerDisablesIt() throws SQLException {
    try (var database = PostgresDatabase.open(location)) {
      SqlCallback<String> readSetting =
          sql -> sql.queryFirst("SHOW synchronous_commit", RowCursor::readString).orElseThrow();
      assertThat(database.read(readSetting)).isEqualTo("off");
      assertThat(database.write(readSetting)).isEqualTo("on");
    }
  }

  @Test
  void contendedEventIsRetriedWithoutBlockingOthers() throws SQLException {
    try (var database = PostgresDatabase.open(location);
        Connection blockingConnection = TestPostgres.createDataSource(location).getConnection()) {
      SimulatedEngine engine = createEngine(database);
      blockingConnection.setAutoCommit(false);
      AdmissionResult firstResult =
          engine
              .getStore()
              .getEventWriter()
              .storeInTransaction(
                  blockingConnection, event("a").toIncomingEvent(clock.instant(), List.of()));
      var contendedWrite = engine.ingestAsync(List.of(event("a")));
      assertThat(engine.ingest(event("b")).getFirst().status())
          .isEqualTo(AdmissionResult.Status.NEW);
      blockingConnection.commit();
      assertThat(engine.awaitResult(contendedWrite))
          .containsExactly(
              new AdmissionResult(AdmissionResult.Status.DUPLICATE, firstResult.eventId()));
    }
  }

  @Test
  void resultUnderLostLeaseIsRejected() throws SQLException {
    try (var database = PostgresDatabase.open(location)) {
      UUID token =
          database
              .write(
                  new NodeHeartbeat(UUID.randomUUID(), null, Set.of("app"), Set.of(), Set.of())
                      ::run)
              .tokensByLease()
              .get("app");
      var lease = new Lease(token);
      SimulatedEngine engine = createEngine(database);
      engine.pause("app");
      engine.ingest(event("a"));
      DeliveryRepository deliveryRepository = engine.getStore().getDeliveryRepository();
      var claimParameters =
          new ClaimParameters(
              "app",
              OrderingPolicy.ofArrivalOrder(OrderingPolicy.OnDead.HOLD),
              1,
              1 << 20,
              List.of(),
              Map.of(),
              false,
              true);
      DeliveryJob job =
          engine
              .awaitResult(
                  deliveryRepository.claimJobs(
                      claimParameters, new JobLoader(new DeliveryMemory(1 << 20), 0, null), lease))
              .jobs()
              .getFirst();

      var successorHeartbeat =
          new NodeHeartbeat(UUID.randomUUID(), null, Set.of("app"), Set.of(), Set.of());
      assertThat(database.write(successorHeartbeat::run).tokensByLease()).isEmpty();
      database.write(sql ->
          sql.update("UPDATE belay.leases SET expires_at = now()")
              + sql.update("DELETE FROM belay.nodes"));
      assertThat(database.write(successorHeartbeat::run).tokensByLease()).containsKey("app");

      assertThat(
              engine.awaitResult(
                  deliveryRepository.recordResult(
                      new DeliveryResult(
                          job, null, new DeliveryResult.Disposition.Delivered(), null),
                      lease)))
          .isFalse();
      assertThat(
              engine
                  .awaitResult(
                      deliveryRepository.claimJobs(
                          claimParameters,
                          new JobLoader(new DeliveryMemory(1 << 20), 0, null),
                          lease))
                  .jobs())
          .isEmpty();
      assertThat(engine.listDeliveryStates()).containsExactly(DeliveryState.PENDING);
    }
  }

  @Test
  void copyFromSqlitePreservesDataAndDeliveryResumes(@TempDir Path directory) {
    EventDetails expectedDetails;
    try (var sqliteDatabase = SqliteDatabase.open(directory)) {
      SimulatedEngine engine = createEngine(sqliteDatabase);
      receiver.rejectEvents(422, "dead");
      engine.ingest(
          event("v5").key("k\0🎈").version(5), event("dead").key("d"), event("behind").key("d"));
      clock.advance(ofSeconds(1));
      engine.pause("app");
      engine.ingest(events("e", 6_000));
      expectedDetails = engine.readEventDetails("dead");
      engine.kill();
    }
    var rowCountsByTable = new HashMap<String, Long>();
    assertThat(
            SqliteToPostgresCopier.copyDatabase(
                new DatabaseLocation.Sqlite(directory),
                location,
                (table, copiedRowCount, _) -> rowCountsByTable.put(table, copiedRowCount)))
        .isEqualTo(6_003);
    assertThat(rowCountsByTable).containsEntry("payloads", 6_003L);
    assertThatThrownBy(() ->
            SqliteToPostgresCopier.copyDatabase(
                new DatabaseLocation.Sqlite(directory), location, (_, _, _) -> {}))
        .hasMessageContaining("was copied to " + location);

    try (var postgresDatabase = PostgresDatabase.open(location)) {
      SimulatedEngine engine = createEngine(postgresDatabase);
      assertThat(engine.readEventDetails("dead")).isEqualTo(expectedDetails);
      assertThat(engine.ingest(event("v5"), event("v3").key("k\0🎈").version(3)))
          .extracting(AdmissionResult::status)
          .containsExactly(AdmissionResult.Status.DUPLICATE, AdmissionResult.Status.NEW);
      receiver.respondToAllWith(FakeReceiver.OK);
      engine.resume("app");
      engine.runBulkAction(BulkAction.Kind.REPLAY, Map.of());
      clock.advance(ofSeconds(20));
      assertThat(receiver.getAcceptedEventNames())
          .hasSize(6_003)
          .doesNotHaveDuplicates()
          .containsSubsequence("dead", "behind")
          .doesNotContain("v3");
    }
  }

  @Test
  void notificationsOnWriterConnectionDoNotAccumulate() throws SQLException {
    try (var database = PostgresDatabase.open(TestPostgres.createDatabase())) {
      database.write(sql -> sql.update("LISTEN belay"));
      for (int i = 0; i < 1_000; i++) {
        database.write(sql -> sql.update("NOTIFY belay"));
      }

      assertThat(
              database.<PGNotification[]>write(
                  sql -> sql.getConnection().unwrap(PGConnection.class).getNotifications()))
          .hasSizeBetween(1, 300);
    }
  }
}
