package dev.belay.model.sending;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a tenant.
 *
 * @param uid the publisher's own identifier for the tenant, which is accepted wherever its id is
 * @param rate the maximum number of attempts per second, for each endpoint that has no rate of its
 *     own
 */
public record TenantSettings(
    String name, @Nullable String uid, @Nullable Integer rate, Map<String, String> metadata) {
  /** Returns settings in which both the name and the uid are {@code uid}. */
  public static TenantSettings of(String uid) {
    return new TenantSettings(uid, uid, null, Map.of());
  }
}
