package dev.belay.internal.store.sqlite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * An in-memory hash index from dedupe keys to the rows of SQLite's {@code key_log}. It stores only
 * 32 bits of each key, in 12 bytes per entry, so callers must verify a match against the row.
 */
final class DedupeLogIndex {
  private static final int NO_POSITION = -1;

  private static final int MIN_CAPACITY = 1024;

  private long firstRowId = 1;
  private int size;

  // Indexed by position in the log. The positions of one bucket form a linked list, newest first.
  private int[] hashPrefixes = new int[0];
  private int[] previousPositions = new int[0];
  private int[] bucketHeads = new int[0];

  DedupeLogIndex() {
    rebuild();
  }

  synchronized int getSize() {
    return size;
  }

  synchronized long getFirstRowId() {
    return firstRowId;
  }

  synchronized long getLastRowId() {
    return firstRowId + size - 1;
  }

  /** Records that the log's next row contains {@code hash}. */
  synchronized void add(UUID hash) {
    if (size == hashPrefixes.length) {
      rebuild();
    }
    hashPrefixes[size] = getHashPrefix(hash);
    linkToBucket(size++);
  }

  /** Removes the entries after {@code rowId}, which were rolled back. */
  synchronized void truncateAfter(long rowId) {
    while (size > 0 && getLastRowId() > rowId) {
      size--;
      bucketHeads[getBucketIndex(hashPrefixes[size])] = previousPositions[size];
    }
    if (size == 0) {
      firstRowId = rowId + 1;
    }
  }

  /** Removes the entries before {@code rowId}, which were compacted. */
  synchronized void removeBefore(long rowId) {
    int removedCount = (int) (rowId - firstRowId);
    hashPrefixes = Arrays.copyOfRange(hashPrefixes, removedCount, size);
    firstRowId = rowId;
    size -= removedCount;
    rebuild();
  }

  /** Returns, for each of {@code hashes}, the newest {@code limit} rows that may hold it. */
  synchronized List<Long> findCandidateRowIds(Collection<UUID> hashes, int limit) {
    var rowIds = new ArrayList<Long>();
    for (UUID hash : hashes) {
      int prefix = getHashPrefix(hash);
      int remainingCount = limit;
      for (int position = bucketHeads[getBucketIndex(prefix)];
          position != NO_POSITION && remainingCount > 0;
          position = previousPositions[position]) {
        if (hashPrefixes[position] == prefix) {
          remainingCount--;
          rowIds.add(firstRowId + position);
        }
      }
    }
    return rowIds;
  }

  /** Returns the row IDs up to {@code lastRowId}, sorted by hash prefix and then oldest first. */
  long[] listRowIdsByHash(long lastRowId) {
    long baseRowId = getFirstRowId();
    long[] sortedEntries = new long[(int) (lastRowId - baseRowId + 1)];
    synchronized (this) {
      Arrays.setAll(sortedEntries, position -> (long) hashPrefixes[position] << 32 | position);
    }
    Arrays.sort(sortedEntries);
    Arrays.setAll(sortedEntries, index -> baseRowId + (int) sortedEntries[index]);
    return sortedEntries;
  }

  private void rebuild() {
    int capacity = Math.max(MIN_CAPACITY, 2 * Integer.highestOneBit(size));
    hashPrefixes = Arrays.copyOf(hashPrefixes, capacity);
    previousPositions = new int[capacity];
    bucketHeads = new int[capacity];
    Arrays.fill(bucketHeads, NO_POSITION);
    for (int position = 0; position < size; position++) {
      linkToBucket(position);
    }
  }

  private void linkToBucket(int position) {
    int bucketIndex = getBucketIndex(hashPrefixes[position]);
    previousPositions[position] = bucketHeads[bucketIndex];
    bucketHeads[bucketIndex] = position;
  }

  private int getBucketIndex(int prefix) {
    return prefix & (bucketHeads.length - 1);
  }

  private static int getHashPrefix(UUID hash) {
    return (int) (hash.getMostSignificantBits() >> 32);
  }
}
