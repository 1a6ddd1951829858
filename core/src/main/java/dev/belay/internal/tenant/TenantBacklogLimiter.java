package dev.belay.internal.tenant;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.internal.store.tenant.MessageTransaction;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Limits the waiting deliveries of each tenant. Counts them in the database only occasionally, and
 * between counts estimates the backlog as the last count plus the deliveries that this node has
 * added. Only the database writer thread may call this class.
 */
final class TenantBacklogLimiter {
  private static final int MAX_CACHED_TENANTS = 100_000;

  /**
   * If the backlog limit is at most this value, counting is fast enough to run on the writer
   * thread, so the limit is enforced exactly.
   */
  private static final int MAX_LIMIT_FOR_SYNCHRONOUS_COUNT = 5_000;

  /**
   * A tenant at its limit is recounted after a delay of 1 ms per this many rows in its last count,
   * so an expensive count runs less often.
   */
  private static final int ROWS_PER_MILLISECOND_OF_RECOUNT_DELAY = 500;

  /**
   * While a recount is running, a last count that is older than this is treated as zero, so that it
   * causes no rejection.
   */
  private static final long MAX_COUNT_AGE_MILLIS = 10_000;

  private static final class BacklogEstimate {
    long lastCount;
    long addedCount;
    long countedAtMillis = -1;
    @Nullable CompletableFuture<Long> recountFuture;
    long recountStartedAtMillis;
    long addedCountAtRecountStart;
  }

  private final Cache<String, BacklogEstimate> estimatesByTenant =
      Caffeine.newBuilder().maximumSize(MAX_CACHED_TENANTS).executor(Runnable::run).build();

  /**
   * Adds {@code deliveryCount} to a tenant's backlog, or returns false if the backlog has reached
   * {@code limit}.
   *
   * @param mayRecount true only for a tenant's first message in a transaction, because a later
   *     count would miss the tenant's earlier messages, which are not inserted yet
   */
  boolean tryAddDeliveries(
      MessageTransaction transaction,
      String tenantId,
      int deliveryCount,
      boolean mayRecount,
      int limit)
      throws SQLException {
    long nowMillis = transaction.getNowMillis();
    BacklogEstimate estimate = estimatesByTenant.get(tenantId, _ -> new BacklogEstimate());
    applyCompletedRecount(estimate);
    if (estimate.recountFuture == null && mayRecount && isRecountDue(estimate, limit, nowMillis)) {
      estimate.recountStartedAtMillis = nowMillis;
      estimate.addedCountAtRecountStart = estimate.addedCount;
      estimate.recountFuture =
          limit <= MAX_LIMIT_FOR_SYNCHRONOUS_COUNT
              ? CompletableFuture.completedFuture(
                  transaction.countWaitingDeliveries(tenantId, limit))
              : transaction.countWaitingDeliveriesAsync(tenantId, limit);
      applyCompletedRecount(estimate);
    }
    long usableCount =
        estimate.recountFuture != null
                && nowMillis - estimate.countedAtMillis > MAX_COUNT_AGE_MILLIS
            ? 0
            : estimate.lastCount;
    if (usableCount + estimate.addedCount >= limit) {
      return false;
    }
    estimate.addedCount += deliveryCount;
    return true;
  }

  /**
   * Returns whether to count again. Recounting whenever this node has added a tenth of {@code
   * limit} picks up the deliveries that other nodes have added.
   */
  private static boolean isRecountDue(BacklogEstimate estimate, int limit, long nowMillis) {
    return estimate.countedAtMillis < 0
        || estimate.addedCount > limit / 10
        || (estimate.lastCount + estimate.addedCount >= limit
            && nowMillis - estimate.countedAtMillis
                >= estimate.lastCount / ROWS_PER_MILLISECOND_OF_RECOUNT_DELAY);
  }

  private static void applyCompletedRecount(BacklogEstimate estimate) {
    CompletableFuture<Long> recountFuture = estimate.recountFuture;
    if (recountFuture == null || !recountFuture.isDone()) {
      return;
    }
    estimate.recountFuture = null;
    if (!recountFuture.isCompletedExceptionally()) {
      estimate.lastCount = recountFuture.join();
      estimate.addedCount -= estimate.addedCountAtRecountStart;
      estimate.countedAtMillis = estimate.recountStartedAtMillis;
    }
  }
}
