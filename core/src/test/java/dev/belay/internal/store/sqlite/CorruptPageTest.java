package dev.belay.internal.store.sqlite;

import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.testing.FakeReceiver;
import dev.belay.testing.SimulatedEngine;
import dev.belay.testing.TestDestinationBuilder;
import dev.belay.testing.VirtualScheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CorruptPageTest {
  private static final int PAGE_BYTES = 8192;

  private final VirtualScheduler clock = new VirtualScheduler();
  private final FakeReceiver receiver = new FakeReceiver(clock);
  @TempDir Path directory;

  private SimulatedEngine startEngine(Database database) {
    var engine = new SimulatedEngine(clock, database, new SplittableRandom(1), receiver);
    engine.configure(new TestDestinationBuilder("app", receiver));
    return engine;
  }

  /** A small body is read with its row, and a large body by a separate query. */
  @ParameterizedTest
  @ValueSource(ints = {40_000, 400_000})
  void zeroedOverflowPageFailsOnlyItsOwnEvent(int bodySizeBytes) throws IOException {
    try (var database = SqliteDatabase.open(directory)) {
      SimulatedEngine engine = startEngine(database);
      engine.pause("app");
      engine.ingest(events("before", 10));
      engine.ingest(event("damaged").body("#".repeat(bodySizeBytes)));
      engine.ingest(events("after", 30));
      engine.kill();
    }
    Path file = directory.resolve("belay.db");
    byte[] fileContent = Files.readAllBytes(file);
    int pageStart =
        new String(fileContent, ISO_8859_1).indexOf("#".repeat(PAGE_BYTES - 4))
            / PAGE_BYTES
            * PAGE_BYTES;
    Arrays.fill(fileContent, pageStart, pageStart + PAGE_BYTES, (byte) 0);
    Files.write(file, fileContent);

    try (var database = SqliteDatabase.open(directory)) {
      SimulatedEngine engine = startEngine(database);
      engine.resume("app");
      for (int i = 0; i < 30; i++) {
        engine.ingest(event("during" + i));
        assertThat(engine.getStore().findIngestionFailure()).isEmpty();
      }
      clock.advance(ofSeconds(1));
      assertThat(receiver.getAcceptedEventNames()).hasSize(70).doesNotContain("damaged");
      assertThat(engine.listDeliveries(Map.of("state", "dead")))
          .extracting(DeliverySummary::deadLetterReason)
          .containsExactly("its stored body is unreadable: the database file is corrupt");

      engine.runBulkAction(BulkAction.Kind.DISCARD, Map.of("state", "dead"));
      engine.kill();
      var store =
          new EventStore(database, clock.createLoop(() -> true), Runnable::run, Runnable::run);
      store.getRetentionRepository().deleteExpiredEvents(0, clock.millis(), clock.millis());
      assertThat(store.findIngestionFailure()).isEmpty();
      assertThat(new FaultInjectingDatabase(database).countRows("events"))
          .as("events left by retention")
          .isOne();
    }
  }
}
