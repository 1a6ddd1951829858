package dev.belay.model.sending;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a portal token, an integration's key or a polling endpoint's token grants.
 *
 * @param featureFlags an event type that has feature flags is visible only if one of them is here
 * @param ownerId the id of the integration or the polling endpoint, or null for a portal token
 */
public record PortalAccess(
    Tenant tenant,
    Set<PortalPermission> permissions,
    Instant expiresAt,
    List<String> featureFlags,
    @Nullable String ownerId) {
  /** Returns whether {@code permission} was granted. It does not check {@link #expiresAt}. */
  public boolean hasPermission(PortalPermission permission) {
    return permissions.contains(permission);
  }

  /** Returns whether this access may read signing secrets or unmasked URLs. */
  public boolean canReadSecrets() {
    return hasPermission(PortalPermission.VIEW_SECRET)
        || hasPermission(PortalPermission.MANAGE_ENDPOINT);
  }
}
