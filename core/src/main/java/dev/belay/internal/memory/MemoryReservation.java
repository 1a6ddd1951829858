package dev.belay.internal.memory;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request's share of the {@link MemoryBudget}. The budget's lock guards all of this object's
 * state.
 */
public final class MemoryReservation implements AutoCloseable {
  /** A request that needs more than this must leave the budget's margin free. */
  static final int LARGE_REQUEST_BYTES = 256 << 10;

  // An upload must be fast enough to complete within this time, which is the typical provider
  // timeout. The required rate is capped at 1 MB/s.
  private static final long UPLOAD_WINDOW_MILLIS = 10_000;
  private static final long MAX_REQUIRED_BYTES_PER_WINDOW = 10 << 20;

  final MemoryBudget.Usage usage;
  final long sequence;
  long waitStartMillis;
  long waitDeadlineMillis;

  private final MemoryBudget budget;
  private final @Nullable Runnable onEviction;
  private long remainingWaitMillis;
  private double slowDeadlineMillis;
  private int referenceCount = 1;
  private long declaredMaxBytes;
  private long bodyBytes;
  private long workingBytes;
  private @Nullable CompletableFuture<Boolean> pendingWait;
  private long awaitedBodyBytes;
  private long awaitedWorkingBytes;

  MemoryReservation(
      MemoryBudget budget,
      MemoryBudget.Usage usage,
      long sequence,
      long maxWaitMillis,
      @Nullable Runnable onEviction) {
    this.budget = budget;
    this.usage = usage;
    this.sequence = sequence;
    this.remainingWaitMillis = maxWaitMillis;
    this.onEviction = onEviction;
    resetSlowDeadline();
  }

  /**
   * Declares the body's maximum size. It reserves nothing, and releases the body bytes that were
   * held.
   */
  public void declareMaxBodyBytes(long bytes) {
    synchronized (budget) {
      declaredMaxBytes = Math.min(bytes, budget.getMaxRequestBytes());
      resize(0, workingBytes);
    }
  }

  /** Raises the body bytes to {@code bytes}, or returns false if the request must wait. */
  public boolean tryReserveBody(long bytes) {
    synchronized (budget) {
      boolean isAvailable =
          referenceCount > 0
              && budget.canFitBodyBytes(this, getUnreservedBytes())
              && !(isLargeWithNoBodyBytes() && budget.hasWaiters());
      if (isAvailable) {
        resize(Math.min(bytes, declaredMaxBytes), workingBytes);
      }
      return isAvailable;
    }
  }

  /** Completes with whether the body bytes were raised to {@code bytes} in time. */
  public CompletableFuture<Boolean> awaitBody(long bytes) {
    synchronized (budget) {
      return startWait(Math.min(bytes, declaredMaxBytes), 0, remainingWaitMillis);
    }
  }

  /**
   * Reserves {@code additionalBytes} more body bytes for a caller that cannot wait and has declared
   * no maximum size. Evicts slow uploads immediately if necessary. Returns false if the bytes still
   * do not fit.
   */
  public boolean reserveByEviction(long additionalBytes) {
    synchronized (budget) {
      budget.evictWhile(
          () -> !budget.canFitBodyBytes(this, additionalBytes), this, additionalBytes);
      boolean isAvailable = referenceCount > 0 && budget.canFitBodyBytes(this, additionalBytes);
      if (isAvailable) {
        resize(bodyBytes + additionalBytes, workingBytes);
      }
      return isAvailable;
    }
  }

  /** Records that {@code byteCount} more bytes have arrived, which postpones eviction. */
  void recordProgress(int byteCount) {
    synchronized (budget) {
      double earnedMillis =
          (double) byteCount
              * UPLOAD_WINDOW_MILLIS
              / Math.clamp(declaredMaxBytes, 1, MAX_REQUIRED_BYTES_PER_WINDOW);
      double maxSlowAfterMillis =
          (double) budget.millisClock.getAsLong() + MemoryBudget.EVICTION_DELAY_MILLIS;
      slowDeadlineMillis = Math.min(slowDeadlineMillis + earnedMillis, maxSlowAfterMillis);
    }
  }

  /** Ends the upload at {@code length} bytes. Returns false if it has been evicted. */
  boolean completeBody(long length) {
    synchronized (budget) {
      budget.evictableReservations.remove(this);
      declaredMaxBytes = Math.min(length, bodyBytes);
      resize(declaredMaxBytes, workingBytes);
      return referenceCount > 0;
    }
  }

  /** Raises the working bytes to at least {@code bytes}, or returns false if they do not fit. */
  public boolean tryReserveWorkingBytes(long bytes) {
    synchronized (budget) {
      long targetBytes = Math.min(bytes, budget.getMaxWorkingBytes(bodyBytes));
      if (targetBytes <= workingBytes) {
        return true;
      }
      boolean isAvailable =
          referenceCount > 0
              && budget.canFitWorkingBytes(
                  targetBytes - workingBytes, targetBytes > LARGE_REQUEST_BYTES);
      if (isAvailable) {
        resize(bodyBytes, targetBytes);
      }
      return isAvailable;
    }
  }

  /** Releases all working bytes, and completes with whether {@code bytes} were granted in time. */
  public CompletableFuture<Boolean> awaitWorkingBytes(long bytes, long maxWaitMillis) {
    synchronized (budget) {
      resize(bodyBytes, 0);
      return startWait(
          bodyBytes, Math.min(bytes, budget.getMaxWorkingBytes(bodyBytes)), maxWaitMillis);
    }
  }

  /** Releases the working bytes above {@code bytes}. */
  public void shrinkWorkingBytes(long bytes) {
    synchronized (budget) {
      resize(bodyBytes, Math.min(bytes, workingBytes));
    }
  }

  /** Adds an owner. The memory stays reserved until every owner has called {@link #close}. */
  public void retain() {
    synchronized (budget) {
      referenceCount++;
    }
  }

  @Override
  public void close() {
    synchronized (budget) {
      if (referenceCount > 0 && --referenceCount == 0) {
        budget.evictableReservations.remove(this);
        if (isWaiting()) {
          endWait(false);
        }
        resize(0, 0);
        budget.grantWaiters();
      }
    }
  }

  private CompletableFuture<Boolean> startWait(
      long newBodyBytes, long newWorkingBytes, long maxWaitMillis) {
    if (referenceCount == 0 || !budget.enqueue(this)) {
      return CompletableFuture.completedFuture(false);
    }
    var waitFuture = new CompletableFuture<Boolean>();
    pendingWait = waitFuture;
    awaitedBodyBytes = newBodyBytes;
    awaitedWorkingBytes = newWorkingBytes;
    waitStartMillis = budget.millisClock.getAsLong();
    waitDeadlineMillis = waitStartMillis + maxWaitMillis;
    budget.grantWaiters();
    return waitFuture;
  }

  void endWait(boolean granted) {
    CompletableFuture<Boolean> waitFuture = requireNonNull(pendingWait);
    pendingWait = null;
    budget.dequeue(this);
    remainingWaitMillis -= budget.millisClock.getAsLong() - waitStartMillis;
    resetSlowDeadline();
    if (granted) {
      resize(awaitedBodyBytes, awaitedWorkingBytes);
    }
    budget.callbackExecutor.execute(() -> waitFuture.complete(granted));
  }

  void evict() {
    close();
    budget.callbackExecutor.execute(requireNonNull(onEviction));
  }

  private void resize(long newBodyBytes, long newWorkingBytes) {
    long bodyChange = newBodyBytes - bodyBytes;
    long workingChange = newWorkingBytes - workingBytes;
    bodyBytes = newBodyBytes;
    workingBytes = newWorkingBytes;
    usage.bodyBytes += bodyChange;
    usage.workingBytes += workingChange;
    budget.totalUsage.bodyBytes += bodyChange;
    budget.totalUsage.workingBytes += workingChange;
    if (bodyChange < 0 || workingChange < 0) {
      budget.grantWaiters();
    }
  }

  private void resetSlowDeadline() {
    slowDeadlineMillis =
        (double) budget.millisClock.getAsLong() + MemoryBudget.EVICTION_DELAY_MILLIS;
  }

  boolean canBeGranted() {
    return awaitedWorkingBytes > 0
        ? budget.canFitWorkingBytes(awaitedWorkingBytes, awaitedWorkingBytes > LARGE_REQUEST_BYTES)
        : budget.canFitBodyBytes(this, getUnreservedBytes());
  }

  long getUnreservedBytes() {
    return declaredMaxBytes - bodyBytes;
  }

  boolean isWaiting() {
    return pendingWait != null;
  }

  boolean isBelowMinUploadRate() {
    return bodyBytes > 0 && !isWaiting() && budget.millisClock.getAsLong() >= slowDeadlineMillis;
  }

  boolean isLarge() {
    return Math.max(declaredMaxBytes, bodyBytes) > LARGE_REQUEST_BYTES;
  }

  boolean isLargeWithNoBodyBytes() {
    return bodyBytes == 0 && isLarge();
  }
}
