package dev.belay.internal.event;

/**
 * The limits on the resources of one node that tenants may use.
 *
 * @param maxConcurrencyPerTenant the maximum attempts in flight for one tenant, across its
 *     endpoints
 * @param maxConnections the maximum connections to all tenants' endpoints, including idle ones
 */
public record TenantLimits(int maxConcurrencyPerTenant, int maxConnections) {
  public static final TenantLimits DEFAULT = new TenantLimits(64, 4096);
}
