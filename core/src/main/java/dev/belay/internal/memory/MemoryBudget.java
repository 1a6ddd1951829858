package dev.belay.internal.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The heap that all requests together may hold, from their first byte until their commit ends.
 * Thread-safe.
 *
 * <p>It counts two kinds of memory. <em>Body</em> bytes are the request as it arrives. No source
 * gets all of them, and large requests leave a margin for small ones. Partly read bodies cannot
 * deadlock, because a request gets more only while all that it may still need is free.
 * <em>Working</em> bytes are what is inflated, parsed or copied from a body. Bodies cannot fill the
 * budget, and a request releases its working bytes before it waits for more.
 */
public final class MemoryBudget {
  /** The default for a body's total wait. With the next sweep, its 503 is sent within 3 seconds. */
  public static final long MAX_WAIT_MILLIS = 2_500;

  /** How far an upload may lag its minimum rate, and how long others wait before it is evicted. */
  static final long EVICTION_DELAY_MILLIS = 1_000;

  private static final long SWEEP_INTERVAL_MILLIS = 250;

  /**
   * A waiting request holds the bytes read before its socket paused. The queue has one entry per
   * this many budget bytes.
   */
  private static final int BYTES_PER_QUEUE_ENTRY = 128 << 10;

  private static final Comparator<MemoryReservation> OLDEST_FIRST =
      Comparator.comparingLong(reservation -> reservation.sequence);
  private static final Comparator<MemoryReservation> GRANT_ORDER =
      Comparator.<MemoryReservation>comparingLong(
              reservation -> reservation.usage.bodyBytes + reservation.usage.workingBytes)
          .thenComparing(OLDEST_FIRST);

  /** The memory that one source holds, or that all sources hold together. */
  static final class Usage {
    long bodyBytes;
    long workingBytes;
    int queueLength;
  }

  final LongSupplier millisClock;
  final Executor callbackExecutor;
  final Usage totalUsage = new Usage();

  /** The uploads that may be evicted, oldest first. */
  final Set<MemoryReservation> evictableReservations = new LinkedHashSet<>();

  private final long maxBodyBytes;
  private final long maxTotalBytes;
  private final long maxBodyBytesPerSource;
  private final long smallRequestMarginBytes;
  private final Executor sweepTimer;
  private final Map<String, Usage> usageBySource = new HashMap<>();
  private final List<MemoryReservation> waitQueue = new ArrayList<>();
  private long nextSequence;
  private boolean sweepScheduled;

  /**
   * Creates a budget of {@code maxBodyBytes} for bodies, plus half as much for working bytes.
   *
   * @param millisClock a monotonic clock
   */
  public MemoryBudget(long maxBodyBytes, LongSupplier millisClock) {
    this(
        maxBodyBytes,
        millisClock,
        Thread::startVirtualThread,
        CompletableFuture.delayedExecutor(
            SWEEP_INTERVAL_MILLIS, TimeUnit.MILLISECONDS, Thread::startVirtualThread));
  }

  /**
   * {@code callbackExecutor} runs requests' continuations, which must not run under the budget's
   * lock.
   */
  MemoryBudget(
      long maxBodyBytes, LongSupplier millisClock, Executor callbackExecutor, Executor sweepTimer) {
    this.maxBodyBytes = maxBodyBytes;
    this.maxTotalBytes = maxBodyBytes / 2 * 3;
    this.maxBodyBytesPerSource = maxBodyBytes / 4 * 3;
    this.smallRequestMarginBytes = maxBodyBytes / 8;
    this.millisClock = millisClock;
    this.callbackExecutor = callbackExecutor;
    this.sweepTimer = sweepTimer;
  }

  /**
   * Returns a budget of three eighths of the heap, of which bodies may take a quarter of the heap.
   */
  public static MemoryBudget forMaxHeapSize() {
    return new MemoryBudget(
        Runtime.getRuntime().maxMemory() / 4, () -> System.nanoTime() / 1_000_000);
  }

  /** Returns the size of the largest body that one request can hold. */
  public long getMaxRequestBytes() {
    return maxBodyBytesPerSource - smallRequestMarginBytes;
  }

  public synchronized long getReservedBytes() {
    return totalUsage.bodyBytes + totalUsage.workingBytes;
  }

  /**
   * Returns an empty reservation, which the caller must close.
   *
   * @param source one of a bounded set of names
   * @param maxWaitMillis how long the request may wait for body bytes in total
   * @param onEviction called if the upload is so slow that its memory went to another request; null
   *     if the caller cannot free its buffer on demand
   */
  public synchronized MemoryReservation openReservation(
      String source, long maxWaitMillis, @Nullable Runnable onEviction) {
    Usage usage = usageBySource.computeIfAbsent(source, _ -> new Usage());
    var reservation = new MemoryReservation(this, usage, nextSequence++, maxWaitMillis, onEviction);
    if (onEviction != null) {
      evictableReservations.add(reservation);
    }
    return reservation;
  }

  /**
   * Evicts slow uploads in favour of requests that have waited, and ends waits that have expired.
   */
  synchronized void sweep() {
    sweepScheduled = false;
    long nowMillis = millisClock.getAsLong();
    // The end of the oldest wait may unblock the requests behind it.
    for (MemoryReservation waiter : waitQueue.stream().sorted(OLDEST_FIRST).toList()) {
      if (waiter.isWaiting() && nowMillis - waiter.waitStartMillis >= EVICTION_DELAY_MILLIS) {
        evictWhile(
            () -> waiter.isWaiting() && !waiter.canBeGranted(),
            waiter,
            waiter.getUnreservedBytes());
      }
      if (waiter.isWaiting() && nowMillis >= waiter.waitDeadlineMillis) {
        waiter.endWait(false);
        grantWaiters();
      }
    }
    scheduleSweep();
  }

  private void scheduleSweep() {
    if (!sweepScheduled && !waitQueue.isEmpty()) {
      sweepScheduled = true;
      sweepTimer.execute(this::sweep);
    }
  }

  /** Returns false if the queue is full. */
  boolean enqueue(MemoryReservation waiter) {
    long maxLength = maxBodyBytes / BYTES_PER_QUEUE_ENTRY;
    if (waitQueue.size() >= maxLength || waiter.usage.queueLength >= maxLength / 4 * 3) {
      return false;
    }
    waitQueue.add(waiter);
    waiter.usage.queueLength++;
    scheduleSweep();
    return true;
  }

  void dequeue(MemoryReservation waiter) {
    waitQueue.remove(waiter);
    waiter.usage.queueLength--;
  }

  boolean hasWaiters() {
    return !waitQueue.isEmpty();
  }

  /**
   * Grants waiting requests, starting with the source that holds the least memory and its oldest
   * request. A large request that does not fit blocks later large ones from starting, or it would
   * starve. Requests that have started may overtake it, since it may need the memory that they will
   * release.
   */
  void grantWaiters() {
    if (waitQueue.isEmpty()) {
      return;
    }
    var blockedSources = new HashSet<Usage>();
    boolean allBlocked = false;
    waitQueue.sort(GRANT_ORDER);
    for (MemoryReservation waiter : List.copyOf(waitQueue)) {
      if (waiter.isLargeWithNoBodyBytes()
          && (allBlocked || blockedSources.contains(waiter.usage))) {
        continue;
      }
      if (waiter.canBeGranted()) {
        waiter.endWait(true);
      } else if (waiter.isLarge()) {
        blockedSources.add(waiter.usage);
        allBlocked |= canFitSourceLimit(waiter, waiter.getUnreservedBytes());
      }
    }
  }

  void evictWhile(BooleanSupplier isNeeded, MemoryReservation requester, long bytes) {
    if (!isNeeded.getAsBoolean()) {
      return;
    }
    for (MemoryReservation candidate : List.copyOf(evictableReservations)) {
      if (!candidate.equals(requester)
          && candidate.isBelowMinUploadRate()
          && (candidate.usage.equals(requester.usage) || canFitSourceLimit(requester, bytes))
          && isNeeded.getAsBoolean()) {
        candidate.evict();
      }
    }
  }

  boolean canFitBodyBytes(MemoryReservation requester, long bytes) {
    long requiredBytes = addMargin(bytes, requester.isLarge());
    return canFitSourceLimit(requester, bytes)
        && totalUsage.bodyBytes + requiredBytes <= maxBodyBytes
        && totalUsage.bodyBytes + totalUsage.workingBytes + requiredBytes <= maxTotalBytes;
  }

  boolean canFitWorkingBytes(long bytes, boolean isLarge) {
    return totalUsage.bodyBytes + totalUsage.workingBytes + addMargin(bytes, isLarge)
        <= maxTotalBytes;
  }

  /**
   * Returns the cap on a request's working bytes. A larger estimate is reduced to it, so that the
   * request can still run when the budget is nearly empty.
   */
  long getMaxWorkingBytes(long bodyBytes) {
    return Math.min(
        maxBodyBytes - smallRequestMarginBytes,
        maxTotalBytes - 2 * smallRequestMarginBytes - bodyBytes);
  }

  private boolean canFitSourceLimit(MemoryReservation requester, long bytes) {
    return requester.usage.bodyBytes + addMargin(bytes, requester.isLarge())
        <= maxBodyBytesPerSource;
  }

  private long addMargin(long bytes, boolean isLarge) {
    return isLarge ? bytes + smallRequestMarginBytes : bytes;
  }
}
