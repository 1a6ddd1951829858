package dev.belay.server.http;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.ApiKey;
import dev.belay.internal.access.Role;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalPermission;
import io.vertx.ext.web.RoutingContext;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The client that makes a request, and what it may do.
 *
 * @param name the client's {@link Actor#name}
 * @param id the client's {@link Actor#id}
 * @param role null for a portal token, the send token and an anonymous client
 * @param pullDestinations the destinations that the role {@code consumer} may pull from
 * @param tenantAccess null unless the token is limited to one tenant
 */
public record Principal(
    String name,
    @Nullable String id,
    @Nullable Role role,
    Set<Permission> permissions,
    List<String> pullDestinations,
    @Nullable PortalAccess tenantAccess) {
  public static final Principal ANONYMOUS =
      new Principal("anonymous", null, null, Set.of(Permission.PUBLIC), List.of(), null);
  public static final Principal ADMIN = ofRole("admin.token", null, Role.ADMIN);
  public static final Principal SENDER =
      new Principal(
          "admin.send-token",
          null,
          null,
          RolePermissions.grant(List.of(Permission.PUBLISH, Permission.REPORT_OUTCOMES)),
          List.of(),
          null);

  /** Returns the holder of a portal token, an integration's key or a polling endpoint's token. */
  public static Principal ofTenantAccess(PortalAccess access) {
    var permissions = EnumSet.noneOf(Permission.class);
    for (PortalPermission permission : access.permissions()) {
      permissions.add(
          switch (permission) {
            case VIEW -> Permission.PORTAL_VIEW;
            case VIEW_SECRET -> Permission.PORTAL_VIEW_SECRET;
            case MANAGE_SECRET -> Permission.PORTAL_MANAGE_SECRET;
            case CREATE_ATTEMPTS -> Permission.PORTAL_CREATE_ATTEMPTS;
            case MANAGE_ENDPOINT -> Permission.PORTAL_MANAGE_ENDPOINT;
            case MANAGE_TRANSFORMATIONS -> Permission.PORTAL_MANAGE_TRANSFORMATIONS;
          });
    }
    String ownerId = access.ownerId();
    boolean isPollingToken = ownerId != null && ownerId.startsWith(Endpoint.POLLING_ID_PREFIX);
    if (isPollingToken || access.hasPermission(PortalPermission.VIEW_SECRET)) {
      permissions.add(Permission.PORTAL_POLL);
    }
    if (ownerId == null) {
      permissions.add(Permission.PORTAL_LOG_OUT);
    }
    String kind = ownerId == null ? "portal" : isPollingToken ? "poller" : "integration";
    return new Principal(
        kind + ":" + access.tenant().id(),
        ownerId,
        null,
        RolePermissions.grant(permissions),
        List.of(),
        access);
  }

  public static Principal ofRole(String name, @Nullable String id, Role role) {
    return new Principal(name, id, role, RolePermissions.getPermissions(role), List.of(), null);
  }

  static Principal ofKey(ApiKey key) {
    return new Principal(
        "key:" + key.name(),
        key.id(),
        key.role(),
        RolePermissions.getPermissions(key.role()),
        key.destinations(),
        null);
  }

  public boolean hasPermission(Permission permission) {
    return permissions.contains(permission);
  }

  /** Throws {@link HttpStatusException} unless this principal has {@code permission}. */
  public void requirePermission(Permission permission) {
    if (!hasPermission(permission)) {
      throw createDeniedException(permission);
    }
  }

  /**
   * Throws {@link HttpStatusException} if this is a consumer whose key does not name {@code
   * destination}.
   */
  public void requirePullDestination(String destination) {
    if (role == Role.CONSUMER && !pullDestinations.contains(destination)) {
      throw new HttpStatusException(
          ErrorType.FORBIDDEN,
          "This needs the role admin, or the role consumer with that destination. %s may pull only from %s."
              .formatted(name, String.join(", ", pullDestinations)));
    }
  }

  public Actor toActor(RoutingContext context) {
    return new Actor(
        name,
        id,
        ClientAddressResolver.getClientAddress(context),
        tenantAccess != null || hasPermission(Permission.READ_PAYLOADS),
        tenantAccess == null
            ? hasPermission(Permission.READ_SECRETS)
            : tenantAccess.canReadSecrets());
  }

  HttpStatusException createDeniedException(Permission permission) {
    if (!hasPermission(Permission.AUTHENTICATED)) {
      return new HttpStatusException(
          ErrorType.UNAUTHENTICATED,
          "The token is missing, wrong, expired or revoked. Send \"Authorization: Bearer TOKEN\" with an API key or admin.token.");
    }
    if (tenantAccess != null) {
      return new HttpStatusException(
          ErrorType.FORBIDDEN,
          "This token is limited to one application, and its capabilities do not allow this.");
    }
    return new HttpStatusException(
        ErrorType.FORBIDDEN,
        "This needs the role %s. %s %s."
            .formatted(
                RolePermissions.formatRolesWith(permission),
                name,
                role != null
                    ? "has the role " + role
                    : equals(SENDER)
                        ? "may only send messages to applications that exist, and report outcomes"
                        : "has no role"));
  }
}
