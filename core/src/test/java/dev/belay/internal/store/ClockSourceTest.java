package dev.belay.internal.store;

import static dev.belay.testing.TestEventBuilder.event;
import static dev.belay.testing.TestEventBuilder.events;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import dev.belay.testing.VirtualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClockSourceTest {
  /** A scheduler whose system clock can step while its monotonic clock does not. */
  private static final class SteppingClockScheduler implements EventLoopScheduler {
    volatile Duration clockOffset = Duration.ZERO;

    @Override
    public Instant instant() {
      return Instant.now().plus(clockOffset);
    }

    @Override
    public long getMonotonicMillis() {
      return MonotonicClock.getMillis();
    }

    @Override
    public TimerHandle schedule(long delayMillis, Runnable task) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void execute(Runnable task) {
      throw new UnsupportedOperationException();
    }
  }

  private static final class NoOpListener implements Cluster.Listener {
    @Override
    public void onLeasesChanged() {}

    @Override
    public void onSignal(Cluster.Signal signal, String destination) {}

    @Override
    public Set<String> getOpenBreakers() {
      return Set.of();
    }
  }

  @Test
  void systemClockOfPostgresNodeHasNoEffect() {
    try (var database = PostgresDatabase.open(TestPostgres.createDatabase());
        Cluster cluster = Databases.joinCluster(database, null)) {
      var loop = new SteppingClockScheduler();
      EventLoopScheduler synchronizedLoop = cluster.synchronizeClock(loop);
      cluster.start(new NoOpListener());
      for (Duration clockOffset : List.of(ofHours(1), ofDays(-4))) {
        loop.clockOffset = clockOffset;
        assertThat(synchronizedLoop.instant())
            .isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
      }
    }
  }

  @Test
  void leaseOfDeadNodeExpiresAfterDatabaseClockStepsBack() {
    try (var database = PostgresDatabase.open(TestPostgres.createDatabase())) {
      var testDatabase = new FaultInjectingDatabase(database);
      testDatabase.execute(
          "INSERT INTO belay.nodes (id, shares, open_breakers, expires_at) VALUES (gen_random_uuid(), '{app}', '{}', now() + interval '1 hour')");
      testDatabase.execute(
          "INSERT INTO belay.leases SELECT 'app', id, gen_random_uuid(), expires_at FROM belay.nodes");
      Databases.joinCluster(database, null).close();
      assertThat(testDatabase.countRows("leases WHERE expires_at < now() + interval '11 seconds'"))
          .isOne();
      assertThat(testDatabase.countRows("nodes WHERE expires_at > now() + interval '11 seconds'"))
          .isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void retentionContinuesPastFutureDatedEvents(DatabaseKind databaseKind) {
    try (var database = new FaultInjectingDatabase(databaseKind.openDatabase())) {
      var clock = new VirtualScheduler();
      var store =
          new EventStore(database, clock.createLoop(() -> true), Runnable::run, Runnable::run);
      Instant nextYear = clock.instant().plus(ofDays(365));
      store
          .getEventWriter()
          .storeEvents(
              events("future", 1_100).stream()
                  .map(event -> event.toIncomingEvent(nextYear, List.of()))
                  .toList())
          .join();
      store
          .getEventWriter()
          .storeEvents(List.of(event("old").toIncomingEvent(clock.instant(), List.of())))
          .join();
      clock.advance(ofDays(60));
      long cutoffMillis = clock.millis() - ofDays(30).toMillis();
      for (Optional<Long> cursor = Optional.of(0L); cursor.isPresent(); ) {
        cursor =
            store
                .getRetentionRepository()
                .deleteExpiredEvents(cursor.get(), cutoffMillis, clock.millis());
      }
      assertThat(database.countRows("events")).isEqualTo(1_100);
    }
  }
}
