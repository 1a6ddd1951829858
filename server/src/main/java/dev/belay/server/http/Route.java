package dev.belay.server.http;

import dev.belay.internal.access.AuditAction;
import io.vertx.core.http.HttpMethod;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Maps a method and a path to a handler. Only {@link #authorize} returns the handler, so it cannot
 * run without the permission check.
 *
 * @param <H> the handler type of the route's {@link RouteGroup}
 */
public final class Route<H> {
  private final HttpMethod method;
  private final String path;
  private final Permission permission;
  private final Permission tenantPermission;
  private final H handler;
  private final @Nullable AuditAction auditedRead;

  /**
   * Creates a route. In {@code path}, a segment such as {@code :id} is a parameter. Its requests
   * are audited if {@code permission} gives access to payloads, secrets or backups.
   */
  public Route(HttpMethod method, String path, Permission permission, H handler) {
    this(
        method,
        path,
        permission,
        permission,
        handler,
        switch (permission) {
          case READ_PAYLOADS -> AuditAction.BODY_READ;
          case READ_SECRETS, PORTAL_VIEW_SECRET -> AuditAction.SECRET_READ;
          case BACKUP -> AuditAction.BACKUP_READ;
          default -> null;
        });
  }

  private Route(
      HttpMethod method,
      String path,
      Permission permission,
      Permission tenantPermission,
      H handler,
      @Nullable AuditAction auditedRead) {
    this.auditedRead = auditedRead;
    this.method = method;
    this.path = path;
    this.permission = permission;
    this.tenantPermission = tenantPermission;
    this.handler = handler;
  }

  /**
   * Returns a copy whose successful requests are audited as {@code action}. {@link
   * AuditAction#BODY_READ} is not recorded for a role from which payloads are hidden.
   */
  public Route<H> withAuditedRead(AuditAction action) {
    return new Route<>(method, path, permission, tenantPermission, handler, action);
  }

  /** Returns a copy that a tenant's token may use if it has {@code newPermission}. */
  public Route<H> allowTenants(Permission newPermission) {
    return new Route<>(method, path, permission, newPermission, handler, auditedRead);
  }

  /** Returns what the audit log records when {@code principal} uses this route. */
  Optional<AuditAction> findAuditedRead(Principal principal) {
    return Optional.ofNullable(auditedRead)
        .filter(action ->
            action != AuditAction.BODY_READ
                || principal.hasPermission(Permission.READ_PAYLOADS)
                || principal.hasPermission(Permission.PORTAL_VIEW));
  }

  public HttpMethod getMethod() {
    return method;
  }

  public String getPath() {
    return path;
  }

  public Permission getPermission() {
    return permission;
  }

  /**
   * Returns the handler.
   *
   * @throws HttpStatusException if {@code principal} does not have this route's permission
   */
  public H authorize(Principal principal) {
    principal.requirePermission(principal.tenantAccess() == null ? permission : tenantPermission);
    return handler;
  }

  @Override
  public String toString() {
    return method + " " + path;
  }
}
