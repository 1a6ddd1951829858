package dev.belay.internal.apikey;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.access.ApiKey;
import dev.belay.internal.access.Role;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ApiKeyCacheTest {
  private static final UUID HASH = new UUID(1, 1);
  private static final ApiKey KEY =
      new ApiKey("key_1", "ci", Role.VIEWER, List.of(), Instant.EPOCH, null, null);

  private final AtomicLong nowMillis = new AtomicLong(10_000);
  private final BlockingQueue<CompletableFuture<Map<UUID, ApiKey>>> queries =
      new LinkedBlockingQueue<>();
  private final ApiKeyCache cache =
      new ApiKeyCache(
          () -> {
            var query = new CompletableFuture<Map<UUID, ApiKey>>();
            queries.add(query);
            return query;
          },
          nowMillis::get);

  @BeforeEach
  void loadKey() {
    var lookup = findKey(HASH);
    queries.remove().complete(Map.of(HASH, KEY));
    assertThat(lookup).isCompletedWithValue(Optional.of(KEY));
  }

  @Test
  void steadyTrafficNeverWaitsForQuery() {
    int queryCount = 0;
    for (int i = 0; i < 100; i++) {
      nowMillis.addAndGet(40);
      assertThat(findKey(HASH)).isCompletedWithValue(Optional.of(KEY));
      if (!queries.isEmpty()) {
        queries.remove().complete(Map.of(HASH, KEY));
        queryCount++;
      }
    }
    assertThat(queryCount).isEqualTo(10);
  }

  @Test
  void snapshotIsNotUsedAfterOneSecondEvenIfItsReloadHangs() {
    nowMillis.addAndGet(500);
    assertThat(findKey(HASH)).isDone();
    assertThat(queries).hasSize(1);
    nowMillis.addAndGet(500);
    assertThat(findKey(HASH)).isNotDone();
  }

  @Test
  void ageCountsFromStartOfQuery() {
    nowMillis.addAndGet(500);
    assertThat(findKey(HASH)).isDone();
    nowMillis.addAndGet(1000);
    queries.remove().complete(Map.of(HASH, KEY));
    var lookup = findKey(HASH);
    queries.remove().complete(Map.of());
    assertThat(lookup).isCompletedWithValue(Optional.empty());
  }

  @Test
  void invalidationAppliesAtOnce() {
    cache.invalidate();
    assertThat(findKey(HASH)).isNotDone();
  }

  @Test
  void unknownTokensShareOneQueryThatStartsAfterThem() throws InterruptedException {
    nowMillis.addAndGet(100);
    var firstLookup = findKey(new UUID(0, 0));
    var newKeyLookups = IntStream.range(0, 100).mapToObj(_ -> findKey(new UUID(2, 2))).toList();
    assertThat(queries).hasSize(1);
    queries.remove().complete(Map.of());
    assertThat(firstLookup).isCompletedWithValue(Optional.empty());

    queries.poll(30, SECONDS).complete(Map.of(new UUID(2, 2), KEY));
    assertThat(newKeyLookups).allSatisfy(lookup -> assertThat(lookup.join()).contains(KEY));
    assertThat(queries).isEmpty();
  }

  private CompletableFuture<Optional<ApiKey>> findKey(UUID hash) {
    return cache.findKey(keys -> Optional.ofNullable(keys.get(hash)));
  }
}
