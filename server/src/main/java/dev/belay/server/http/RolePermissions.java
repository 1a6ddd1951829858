package dev.belay.server.http;

import static dev.belay.server.http.Permission.AUTHENTICATED;
import static dev.belay.server.http.Permission.CREATE_PORTAL_LINKS;
import static dev.belay.server.http.Permission.EXPORT;
import static dev.belay.server.http.Permission.OPERATE;
import static dev.belay.server.http.Permission.PUBLIC;
import static dev.belay.server.http.Permission.PUBLISH;
import static dev.belay.server.http.Permission.PULL;
import static dev.belay.server.http.Permission.READ;
import static dev.belay.server.http.Permission.READ_AUDIT_LOG;
import static dev.belay.server.http.Permission.READ_METRICS;
import static dev.belay.server.http.Permission.READ_PAYLOADS;
import static dev.belay.server.http.Permission.REPORT_OUTCOMES;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.Role;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The permissions of each {@link Role}. */
final class RolePermissions {
  private static final Map<Role, Set<Permission>> PERMISSIONS_BY_ROLE = new EnumMap<>(Role.class);

  static {
    for (Role role : Role.values()) {
      PERMISSIONS_BY_ROLE.put(role, grant(listPermissions(role)));
    }
  }

  private RolePermissions() {}

  static Set<Permission> getPermissions(Role role) {
    return requireNonNull(PERMISSIONS_BY_ROLE.get(role));
  }

  /** Names the roles that have {@code permission}, least privileged first. */
  static String formatRolesWith(Permission permission) {
    return Stream.of(Role.values())
        .filter(role -> getPermissions(role).contains(permission))
        .map(Role::getExternalName)
        .collect(Collectors.joining(" or "));
  }

  /** Returns {@code permissions}, with those that every authenticated client has. */
  static Set<Permission> grant(Collection<Permission> permissions) {
    var allPermissions = EnumSet.of(PUBLIC, AUTHENTICATED);
    allPermissions.addAll(permissions);
    return Collections.unmodifiableSet(allPermissions);
  }

  private static List<Permission> listPermissions(Role role) {
    return switch (role) {
      case METRICS -> List.of(READ_METRICS);
      case VIEWER -> List.of(READ_METRICS, READ, READ_AUDIT_LOG);
      case OPERATOR -> List.of(READ_METRICS, READ, READ_AUDIT_LOG, READ_PAYLOADS, EXPORT, OPERATE);
      case PUBLISHER -> List.of(PUBLISH, REPORT_OUTCOMES, CREATE_PORTAL_LINKS);
      case CONSUMER -> List.of(PULL);
      case ADMIN -> List.of(Permission.values());
    };
  }
}
