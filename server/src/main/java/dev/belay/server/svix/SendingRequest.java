package dev.belay.server.svix;

import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.model.MessageIds;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.Tenant;
import dev.belay.sending.EndpointOptionService;
import dev.belay.sending.EndpointService;
import dev.belay.sending.EventTypeService;
import dev.belay.sending.MessageService;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.svix.ResponseSchemas.EndpointOut;
import org.jspecify.annotations.Nullable;

/** An authorized request to the sending API. */
record SendingRequest(DefaultSendingService sending, ApiRequest apiRequest) {
  String getPathParameter(String name) {
    return apiRequest.getPathParameter(name);
  }

  /** Returns null unless the token is limited to one tenant, which is then the one in the path. */
  @Nullable PortalAccess findTenantAccess() {
    return apiRequest.principal().tenantAccess();
  }

  Tenant loadTenant() {
    PortalAccess access = findTenantAccess();
    return access != null
        ? access.tenant()
        : sending.getTenantService().getTenant(getPathParameter("app"));
  }

  /** Returns the operational endpoints' service if the path names no tenant. */
  EndpointService loadEndpointService() {
    PortalAccess access = findTenantAccess();
    if (access != null) {
      return sending.restrictTo(access).endpoints();
    }
    return apiRequest.context().pathParam("app") == null
        ? sending.getOperationalEndpointService()
        : sending.getEndpointService(loadTenant());
  }

  MessageService loadMessageService() {
    PortalAccess access = findTenantAccess();
    return access != null
        ? sending.restrictTo(access).messages()
        : sending.getMessageService(loadTenant());
  }

  EventTypeService getEventTypeService() {
    PortalAccess access = findTenantAccess();
    return access != null ? sending.restrictTo(access).eventTypes() : sending.getEventTypeService();
  }

  /** Throws unless the endpoint in the path exists, so that a 404 comes before any 422. */
  EndpointOptionService loadOptionService() {
    var _ = loadEndpointService().getEndpoint(getPathParameter("ep"));
    return sending.getEndpointOptionService(loadTenant());
  }

  /** Polling endpoints show the URL that their consumers read. */
  EndpointOut describeEndpoint(Endpoint endpoint) {
    return EndpointOut.of(
        endpoint, endpoint.isPolling() ? sending.formatPollingUrl(endpoint) : null);
  }

  /** A path may name a message by its {@code eventId}, which must not outlive an erasure. */
  void replaceEventIdInAuditEntry() {
    String reference = apiRequest.context().pathParam("msg");
    if (reference != null && MessageIds.parse(reference).isEmpty()) {
      ReadAuditor.replacePathParameter(
          apiRequest.context(), "msg", loadMessageService().getMessage(reference).id());
    }
  }

  JsonFields parseBody() {
    return JsonFields.parse("", apiRequest.body());
  }

  SendingQuery parseQuery() {
    return new SendingQuery(apiRequest.parseQuery());
  }

  @Nullable String getIdempotencyKey() {
    String key = apiRequest.getHeader("idempotency-key");
    return key == null || key.isEmpty() ? null : key;
  }
}
