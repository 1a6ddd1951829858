package dev.belay.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CryptoInstanceCacheTest {
  private final AtomicInteger createdCount = new AtomicInteger();
  private final CryptoInstanceCache<int[]> cache =
      new CryptoInstanceCache<>(this::createInstance, int[]::clone);

  private int[] createInstance() {
    return new int[] {createdCount.incrementAndGet()};
  }

  private static int[] getOnVirtualThread(CryptoInstanceCache<int[]> cache) {
    return CompletableFuture.supplyAsync(cache::getInstance, Thread::startVirtualThread).join();
  }

  @Test
  void platformThreadReusesOneInstance() {
    assertThat(cache.getInstance()).isSameAs(cache.getInstance());
  }

  @Test
  void virtualThreadsGetCopiesOfOnePrototype() {
    assertThat(getOnVirtualThread(cache)).isNotSameAs(getOnVirtualThread(cache));
    assertThat(createdCount).hasValue(1);
  }

  @Test
  void uncloneableInstanceIsCreatedEachTime() {
    var uncloneableCache =
        new CryptoInstanceCache<int[]>(
            this::createInstance,
            _ -> {
              throw new CloneNotSupportedException();
            });
    assertThat(getOnVirtualThread(uncloneableCache))
        .isNotEqualTo(getOnVirtualThread(uncloneableCache));
  }
}
