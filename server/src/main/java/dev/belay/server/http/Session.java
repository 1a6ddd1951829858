package dev.belay.server.http;

import dev.belay.model.sending.PortalAccess;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated principal, valid until {@code expiresAt}.
 *
 * @param portalAccess the tenant and permissions that the portal token grants, or null for a
 *     console session
 */
public record Session(
    Principal principal, Instant expiresAt, @Nullable PortalAccess portalAccess) {}
