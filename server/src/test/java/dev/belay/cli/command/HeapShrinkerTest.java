package dev.belay.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeapShrinkerTest {
  private long heapSize = 96;
  private final List<Long> sizesAtCollection = new ArrayList<>();

  @Test
  void heapIsCollectedOncePerGrowthEvenIfNothingIsFreed() {
    var shrinker = new HeapShrinker(() -> heapSize, () -> sizesAtCollection.add(heapSize));
    for (long nextSize : List.of(96L, 120L, 120L, 120L, 100L, 110L)) {
      heapSize = nextSize;
      shrinker.run();
    }
    assertThat(sizesAtCollection).containsExactly(120L, 110L);
  }
}
