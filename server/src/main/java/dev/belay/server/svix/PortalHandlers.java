package dev.belay.server.svix;

import dev.belay.internal.access.Role;
import dev.belay.model.sending.PortalLink;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.sending.PortalTokenService;
import dev.belay.server.http.Authenticator;
import dev.belay.server.svix.ResponseSchemas.AppPortalAccessOut;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Handles the routes that issue and revoke portal tokens. */
final class PortalHandlers {
  /** Keyed by Svix's capability names. */
  private static final Map<String, Set<PortalPermission>> PERMISSIONS_BY_CAPABILITY =
      Map.of(
          "ViewBase", Set.of(PortalPermission.VIEW),
          "ViewEndpointSecret", Set.of(PortalPermission.VIEW_SECRET),
          "ManageEndpointSecret",
              Set.of(PortalPermission.VIEW_SECRET, PortalPermission.MANAGE_SECRET),
          "ManageTransformations", Set.of(PortalPermission.MANAGE_TRANSFORMATIONS),
          "CreateAttempts", Set.of(PortalPermission.CREATE_ATTEMPTS),
          "ManageEndpoint",
              Set.of(
                  PortalPermission.MANAGE_ENDPOINT,
                  PortalPermission.VIEW_SECRET,
                  PortalPermission.MANAGE_SECRET));

  private PortalHandlers() {}

  static SendingResponse createPortalLink(SendingRequest request) {
    JsonFields fields = request.parseBody();
    Set<PortalPermission> permissions = parsePermissions(fields);
    Duration lifetime =
        Objects.requireNonNullElse(
            fields.getDurationFromSeconds("expiry"), PortalTokenService.DEFAULT_LIFETIME);
    PortalLink link =
        request
            .sending()
            .getPortalTokenService()
            .createLink(
                getOrCreateTenant(request),
                lifetime,
                permissions,
                fields.getStringList("featureFlags", List.of()),
                fields.getString("sessionId", null));
    return SendingResponse.of(200, new AppPortalAccessOut(link.url(), link.token()));
  }

  static Tenant getOrCreateTenant(SendingRequest request) {
    return ApplicationHandlers.getOrCreateTenant(
        request, request.parseBody().getObject("application"));
  }

  static SendingResponse expireTokens(SendingRequest request) {
    Tenant tenant = request.loadTenant();
    JsonFields fields = request.parseBody();
    request
        .sending()
        .getPortalTokenService()
        .expireTokens(
            tenant,
            Objects.requireNonNullElse(fields.getDurationFromSeconds("expiry"), Duration.ZERO),
            fields.getStringList("sessionIds", List.of()));
    return SendingResponse.NO_CONTENT;
  }

  /** Revokes the request's portal token. This does not revoke an admin's token. */
  static SendingResponse logOut(SendingRequest request) {
    if (request.apiRequest().principal().role() != Role.ADMIN) {
      String token = Authenticator.getBearerToken(request.apiRequest().context().request());
      request.sending().getPortalTokenService().revokeToken(token);
    }
    return SendingResponse.NO_CONTENT;
  }

  private static Set<PortalPermission> parsePermissions(JsonFields fields) {
    if (fields.getBoolean("readOnly", false)) {
      return EnumSet.of(PortalPermission.VIEW);
    }
    if (!fields.hasValue("capabilities")) {
      return EnumSet.allOf(PortalPermission.class);
    }
    Set<PortalPermission> permissions = EnumSet.of(PortalPermission.VIEW);
    for (String name : fields.getStringList("capabilities", List.of())) {
      Set<PortalPermission> capabilityPermissions = PERMISSIONS_BY_CAPABILITY.get(name);
      if (capabilityPermissions == null) {
        throw fields.createInvalidFieldException(
            "capabilities",
            "can contain only " + new TreeSet<>(PERMISSIONS_BY_CAPABILITY.keySet()) + ".");
      }
      permissions.addAll(capabilityPermissions);
    }
    return permissions;
  }
}
