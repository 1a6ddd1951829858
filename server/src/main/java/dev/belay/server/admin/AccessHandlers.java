package dev.belay.server.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belay.internal.access.ApiKey;
import dev.belay.internal.access.AuditEntry;
import dev.belay.internal.access.Role;
import dev.belay.internal.apikey.ApiKeyService;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.Page;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.http.Parameters;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The admin API handlers of API keys and the audit log. Every handler blocks. */
record AccessHandlers(ApiKeyService apiKeys, AuditLog auditLog) {
  /** An {@link ApiKey} with its token, which no other response has. */
  record CreatedKeyResponse(@JsonUnwrapped ApiKey key, String token) {}

  CreatedKeyResponse createKey(ApiRequest request) {
    var body = new JsonBody(request);
    String name = body.removeString("name").orElse("");
    String roleName = body.removeString("role").orElse("");
    Optional<String> lifetimeText = body.removeString("expires_in");
    List<String> destinations = body.removeStringList("destinations").orElse(List.of());
    body.rejectRemainingFields(List.of("name", "role", "expires_in", "destinations"));
    Role role =
        Parameters.parseValue("role", roleName, "one of " + Role.formatNames(), Role::parse);
    Duration lifetime =
        lifetimeText
            .map(text ->
                Parameters.parseValue(
                    "expires_in",
                    text,
                    "a duration such as 90d, or a number of seconds",
                    AccessHandlers::parseLifetime))
            .orElse(null);
    ApiKeyService.CreatedKey created = apiKeys.createKey(name, role, destinations, lifetime);
    return new CreatedKeyResponse(created.key(), created.token().reveal());
  }

  Page<ApiKey> listKeys(ApiRequest request) {
    return apiKeys.listKeys(ListQuery.of(request).rejectFiltersExcept().pageRequest());
  }

  ApiKey revokeKey(ApiRequest request) {
    // The id is not repeated in the error, because a user may pass a token by mistake.
    return apiKeys
        .revokeKey(request.getPathParameter("id"))
        .orElseThrow(() -> HttpStatusException.notFound("API key"));
  }

  Page<AuditEntry> searchAuditLog(ApiRequest request) {
    ListQuery query =
        ListQuery.of(request)
            .rejectFiltersExcept(AuditFilterParser.FILTER_NAMES.toArray(String[]::new));
    return auditLog.search(AuditFilterParser.parse(query.filters()), query.pageRequest());
  }

  private static Optional<Duration> parseLifetime(String text) {
    return DurationFormat.parse(text).or(() -> DurationFormat.parse(text + "s"));
  }
}
