package dev.belay.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineTest {
  @Test
  void failedConstructionReleasesDataDirectory(@TempDir Path directory) {
    var config = ConfigReader.read("database: data", directory.resolve("belay.yaml"), Map.of());
    var database = new FaultInjectingDatabase(SqliteDatabase.open(directory.resolve("data")));
    var failure = new NoClassDefFoundError("injected");
    database.setReadHook(() -> {
      throw failure;
    });

    assertThatThrownBy(() -> Engine.open(database, config, TransportRegistry.of(), null))
        .isSameAs(failure);

    try (Engine engine =
        Engine.open(EngineMode.Embedded.DEFAULT, config, TransportRegistry.of(), null)) {
      assertThat(engine.findUnreadyReason()).isEmpty();
    }
  }

  @Test
  void relayDueDeliveriesDoesNotPropagateRuntimeException(@TempDir Path directory) {
    var config = ConfigReader.read("database: data", directory.resolve("belay.yaml"), Map.of());
    var database = new FaultInjectingDatabase(SqliteDatabase.open(directory.resolve("data")));
    try (Engine engine = Engine.open(database, config, TransportRegistry.of(), null)) {
      var readCount = new AtomicInteger();
      database.setReadHook(() -> {
        readCount.incrementAndGet();
        throw new IllegalStateException("injected");
      });

      engine.getRelay().relayDueDeliveries();

      assertThat(readCount).hasPositiveValue();
    }
  }
}
