package dev.belay.internal.tenant;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.internal.store.tenant.MessageTransaction;
import dev.belay.internal.store.tenant.TenantSubscriptions;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Caches the endpoint subscriptions of each tenant. Every transaction that uses cached entries
 * compares their revisions with the database in one query, so a stale entry is never used.
 */
final class SubscriptionCache {
  /** The maximum total count of cached tenants, endpoints, event types and channels. */
  private static final int MAX_WEIGHT = 200_000;

  /** Keyed by the ID or uid that the caller used. */
  private final Cache<String, TenantSubscriptions> cache =
      Caffeine.newBuilder()
          .maximumWeight(MAX_WEIGHT)
          .weigher(SubscriptionCache::computeWeight)
          .executor(Runnable::run)
          .build();

  /**
   * Returns subscriptions by tenant ID or uid. A reference that matches no tenant has no entry in
   * the result.
   */
  Map<String, TenantSubscriptions> loadSubscriptions(
      MessageTransaction transaction, Set<String> tenantReferences) throws SQLException {
    var entries = new HashMap<>(cache.getAllPresent(tenantReferences));
    if (!entries.isEmpty()) {
      List<String> tenantIds =
          entries.values().stream().map(TenantSubscriptions::tenantId).toList();
      var currentRevisions = new HashSet<>(transaction.readTenantRevisions(tenantIds));
      entries.values().removeIf(entry -> !currentRevisions.contains(entry.revision()));
    }
    if (entries.size() < tenantReferences.size()) {
      List<String> missingReferences =
          tenantReferences.stream().filter(reference -> !entries.containsKey(reference)).toList();
      Map<String, TenantSubscriptions> loadedEntries =
          transaction.readSubscriptions(missingReferences);
      cache.invalidateAll(missingReferences);
      cache.putAll(loadedEntries);
      entries.putAll(loadedEntries);
    }
    return entries;
  }

  private static int computeWeight(String reference, TenantSubscriptions entry) {
    return 1
        + entry.subscriptions().stream()
            .mapToInt(
                subscription -> 1 + subscription.types().size() + subscription.channels().size())
            .sum();
  }
}
