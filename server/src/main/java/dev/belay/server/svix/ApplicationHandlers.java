package dev.belay.server.svix;

import dev.belay.model.OperationException;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.model.sending.UpsertResult;
import dev.belay.sending.TenantService;
import dev.belay.server.http.Permission;
import dev.belay.server.svix.ResponseSchemas.ApplicationOut;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Handles the routes for applications, which is Svix's term for tenants. */
final class ApplicationHandlers {
  private ApplicationHandlers() {}

  static SendingResponse createApplication(SendingRequest request) {
    JsonFields fields = request.parseBody();
    boolean getIfExists = request.parseQuery().getBoolean("get_if_exists", false);
    UpsertResult<Tenant> result =
        request
            .sending()
            .getTenantService()
            .getOrCreateTenant(fields.getString("id", null), parseSettings(fields, null));
    if (!result.created() && !getIfExists) {
      throw OperationException.conflict(
          "The application " + result.value().id() + " has that id or uid already.");
    }
    return SendingResponse.ofUpsert(result, ApplicationOut::of);
  }

  static SendingResponse listApplications(SendingRequest request) {
    SendingQuery query = request.parseQuery();
    return query
        .createPaginator(true)
        .respond(
            pageRequest ->
                request
                    .sending()
                    .getTenantService()
                    .listTenants(
                        pageRequest,
                        query.getBoolean("exclude_apps_with_no_endpoints", false),
                        query.getBoolean("exclude_apps_with_disabled_endpoints", false)),
            Tenant::id,
            ApplicationOut::of);
  }

  static SendingResponse getApplication(SendingRequest request) {
    return SendingResponse.of(200, ApplicationOut.of(request.loadTenant()));
  }

  static SendingResponse putApplication(SendingRequest request) {
    TenantService tenants = request.sending().getTenantService();
    String reference = request.getPathParameter("app");
    TenantSettings settings = parseSettings(request.parseBody(), toUidOrNull(reference, "app_"));
    if (toUidOrNull(reference, "app_") != null && tenants.findTenant(reference).isEmpty()) {
      UpsertResult<Tenant> result = tenants.getOrCreateTenant(null, settings);
      if (result.created()) {
        return SendingResponse.ofUpsert(result, ApplicationOut::of);
      }
      if (!reference.equals(settings.uid())) {
        throw OperationException.conflict("Another application has that uid.");
      }
    }
    return SendingResponse.of(
        200, ApplicationOut.of(tenants.updateTenant(reference, _ -> settings)));
  }

  static SendingResponse patchApplication(SendingRequest request) {
    JsonFields fields = request.parseBody();
    return SendingResponse.of(
        200,
        ApplicationOut.of(
            request
                .sending()
                .getTenantService()
                .updateTenant(
                    request.getPathParameter("app"), current -> mergeSettings(fields, current))));
  }

  static SendingResponse deleteApplication(SendingRequest request) {
    request.sending().getTenantService().deleteTenant(request.getPathParameter("app"));
    return SendingResponse.NO_CONTENT;
  }

  /**
   * Returns the tenant in the path. If the tenant does not exist and {@code application} is not
   * null, creates the tenant from the fields of {@code application}.
   */
  static Tenant getOrCreateTenant(SendingRequest request, @Nullable JsonFields application) {
    if (application == null || !canCreateTenant(request, application)) {
      return request.loadTenant();
    }
    TenantService tenants = request.sending().getTenantService();
    return tenants
        .findTenant(request.getPathParameter("app"))
        .orElseGet(() -> {
          request.apiRequest().principal().requirePermission(Permission.MANAGE_TENANTS);
          return tenants.getOrCreateTenant(parseSettings(application, null));
        });
  }

  /**
   * Returns whether the path identifies the tenant by a uid. If the path has an id, no tenant is
   * created and {@code application} is ignored.
   *
   * @throws OperationException if the uid in {@code application} differs from the uid in the path
   */
  static boolean canCreateTenant(SendingRequest request, JsonFields application) {
    String uid = toUidOrNull(request.getPathParameter("app"), "app_");
    if (uid != null && !uid.equals(application.getString("uid", null))) {
      throw application.createInvalidFieldException(
          "uid", "must be the same as the application in the path.");
    }
    return uid != null;
  }

  /**
   * Returns {@code reference} if it is a uid, or null if it is an id. A PUT creates a missing
   * resource under a uid, but never under an id, which may belong to another tenant.
   */
  static @Nullable String toUidOrNull(String reference, String idPrefix) {
    return reference.matches(idPrefix + "[0-9A-Za-z]{27}") ? null : reference;
  }

  private static TenantSettings parseSettings(JsonFields fields, @Nullable String defaultUid) {
    return mergeSettings(
        fields, new TenantSettings(fields.requireString("name"), defaultUid, null, Map.of()));
  }

  private static TenantSettings mergeSettings(JsonFields fields, TenantSettings current) {
    return new TenantSettings(
        fields.requireString("name", current.name()),
        fields.getString("uid", current.uid()),
        fields.getInteger(fields.resolveAlias("throttleRate", "rateLimit"), current.rate()),
        fields.getStringMap("metadata", current.metadata()));
  }
}
