package dev.belay.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProbationWindowTest {
  private final Set<Integer> busyEntries = new HashSet<>();
  private final List<Integer> droppedEntries = new ArrayList<>();
  private final ProbationWindow<Integer> window =
      new ProbationWindow<>(entry -> !busyEntries.contains(entry) && droppedEntries.add(entry));

  /** Adds the first {@code count} keys, and returns the entries that are dropped meanwhile. */
  private List<Integer> addEntries(int count) {
    droppedEntries.clear();
    IntStream.range(0, count).forEach(index -> window.addEntry("key" + index, index));
    return droppedEntries;
  }

  @Test
  void newKeysAreDroppedOldestFirstAndRepeatedKeysAreKept() {
    assertThat(addEntries(64)).isEmpty();
    assertThat(addEntries(67)).containsExactly(0, 1, 2);
    assertThat(addEntries(67)).isEmpty();
  }

  @Test
  void largeWorkingSetIsKeptFromItsSecondUse() {
    assertThat(addEntries(20_000)).hasSizeGreaterThan(19_000);
    assertThat(addEntries(20_000)).isEmpty();
  }

  @Test
  void busyEntryIsDroppedLaterUnlessItStaysBusy() {
    busyEntries.addAll(List.of(0, 1));
    assertThat(addEntries(67)).containsExactly(2);
    busyEntries.remove(0);
    assertThat(addEntries(1100)).contains(0).doesNotContain(1);
    busyEntries.remove(1);
    assertThat(addEntries(1300)).doesNotContain(1);
  }
}
