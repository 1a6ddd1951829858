package dev.belay.internal.store;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.store.ingest.EventInsertBatch;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.internal.store.retention.RetentionRepository;
import dev.belay.testing.TestEventBuilder;
import dev.belay.testing.TestPostgres;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RetentionRepositoryTest {
  private static final UUID INITIAL_CURSOR = new UUID(0, 0);

  @Test
  void dedupeKeyPassDeletesOnlyExpiredKeysAndReportsTheirRatio() throws SQLException {
    try (var database = PostgresDatabase.open(TestPostgres.createDatabase());
        var clock = new OffsetClockScheduler()) {
      var store = new EventStore(database, clock, Runnable::run, Runnable::run);
      database.write(sql ->
          EventInsertBatch.storeEvents(
              sql,
              database.getEventIndex(),
              TestEventBuilder.events("e", 3_000).stream()
                  .map(event -> event.toIncomingEvent(clock.instant(), List.of()))
                  .toList(),
              clock.millis()));
      var testDatabase = new FaultInjectingDatabase(database);

      assertThat(
              store
                  .getRetentionRepository()
                  .deleteExpiredDedupeKeys(INITIAL_CURSOR, clock.millis())
                  .expiredRatio())
          .isZero();
      assertThat(testDatabase.countRows("dedupe_keys")).isEqualTo(3_000);

      long afterExpiryMillis = clock.millis() + ofDays(36).toMillis();
      RetentionRepository.DedupeBatchResult firstBatch =
          store.getRetentionRepository().deleteExpiredDedupeKeys(INITIAL_CURSOR, afterExpiryMillis);
      assertThat(firstBatch.expiredRatio()).isGreaterThan(0.99);
      assertThat(
              store
                  .getRetentionRepository()
                  .deleteExpiredDedupeKeys(firstBatch.nextCursor(), afterExpiryMillis)
                  .nextCursor())
          .isNull();
      assertThat(testDatabase.countRows("dedupe_keys")).isZero();
    }
  }
}
