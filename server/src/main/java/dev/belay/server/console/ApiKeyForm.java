package dev.belay.server.console;

import dev.belay.internal.access.Role;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.OperationException;
import dev.belay.server.web.PageRequestContext;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of the form that creates an API key.
 *
 * @param lifetime a duration, or {@link #NO_EXPIRY}
 */
public record ApiKeyForm(String name, String roleName, String lifetime, List<String> destinations) {
  public static final String NO_EXPIRY = "never";
  static final ApiKeyForm DEFAULTS = new ApiKeyForm("", Role.VIEWER.toString(), "90d", List.of());

  static ApiKeyForm parse(PageRequestContext request) {
    return new ApiKeyForm(
        request.getParameter("name"),
        request.getParameter("role"),
        request.getParameter("expires_in"),
        request.parameters().getAll("destinations"));
  }

  public static String describeRole(Role role) {
    return switch (role) {
      case METRICS -> "Reads /metrics.";
      case VIEWER -> "Reads everything but bodies, headers, responses and secrets.";
      case OPERATOR ->
          "Also reads bodies. Replays, discards, pauses, reconciles, exports and listens.";
      case PUBLISHER ->
          "Publishes messages, reports outcomes and creates portal links, which open a tenant’s messages and secrets.";
      case CONSUMER -> "Pulls from the destinations that the key names.";
      case ADMIN -> "Does everything, including definitions, keys, erasure and backup.";
    };
  }

  Role parseRole() {
    return Role.parse(roleName)
        .orElseThrow(() ->
            OperationException.invalidField("role", "must be one of " + Role.formatNames() + "."));
  }

  /** Returns null for a key that never expires. */
  @Nullable Duration parseLifetime() {
    return lifetime.equals(NO_EXPIRY)
        ? null
        : DurationFormat.parse(lifetime)
            .orElseThrow(() ->
                OperationException.invalidField(
                    "expires_in", "must be a duration such as 90d, or " + NO_EXPIRY + "."));
  }
}
