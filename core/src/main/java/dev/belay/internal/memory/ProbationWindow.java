package dev.belay.internal.memory;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.function.Predicate;

/**
 * Drops cache entries early if their keys are new. A fan-out uses each of thousands of keys once.
 * Keeping its entries until they expire would promote them to the old generation, and cause long
 * garbage collections. Not thread-safe.
 */
public final class ProbationWindow<T> {
  /** An entry is checked each time this many newer ones have been added. */
  private static final int WINDOW_SIZE = 64;

  /** An entry that is busy at this many checks is kept. */
  private static final int MAX_CHECK_COUNT = 16;

  /**
   * The history is cleared after this many new keys, so under 2% of them are taken for old ones.
   */
  private static final int HISTORY_SIZE = 1 << 15;

  private static final int HASH_BITS = 21;

  private record Check<T>(T entry, long dueAtEntryCount, int number) {}

  private final Predicate<T> idleEntryDropper;
  private final ArrayDeque<Check<T>> checks = new ArrayDeque<>();
  private final BitSet recentHashes = new BitSet();
  private long entryCount;

  /** {@code idleEntryDropper} drops an entry, or returns false if it is busy. */
  public ProbationWindow(Predicate<T> idleEntryDropper) {
    this.idleEntryDropper = idleEntryDropper;
  }

  /**
   * Records that {@code entry} was created for {@code key}, and drops older entries. The second
   * entry for a recent key is never dropped.
   */
  public void addEntry(String key, T entry) {
    int hash = (key.hashCode() * 0x9e3779b9) >>> (Integer.SIZE - HASH_BITS);
    if (recentHashes.get(hash)) {
      return;
    }
    if (++entryCount % HISTORY_SIZE == 0) {
      recentHashes.clear();
    }
    recentHashes.set(hash);
    checks.addLast(new Check<>(entry, entryCount + WINDOW_SIZE, 1));
    while (checks.getFirst().dueAtEntryCount() <= entryCount) {
      Check<T> check = checks.removeFirst();
      if (!idleEntryDropper.test(check.entry()) && check.number() < MAX_CHECK_COUNT) {
        checks.addLast(new Check<>(check.entry(), entryCount + WINDOW_SIZE, check.number() + 1));
      }
    }
  }
}
