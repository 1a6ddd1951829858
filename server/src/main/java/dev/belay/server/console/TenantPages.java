package dev.belay.server.console;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.redaction.SendingRedactor;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.internal.store.operations.ErasedEventLookup;
import dev.belay.internal.store.tenant.EndpointFailure;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.operations.Operations;
import dev.belay.sending.PortalTokenService;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The console pages that show tenants and create portal links. */
record TenantPages(
    Operations operations,
    DefaultSendingService sending,
    AuditLog auditLog,
    ErasedEventLookup erasedEventLookup) {
  private static final int RECENT_DELIVERY_COUNT = 15;

  /** A search for an ID or a UID opens that tenant, unless other tenants match the text too. */
  PageResponse listTenants(PageRequestContext request) {
    String searchText = request.getParameter("q");
    boolean unhealthyOnly = request.isChecked("unhealthy");
    PageRequest pageRequest = request.parsePagination();
    KsuidGenerator.validateCursor("app_", pageRequest);
    Page<Tenant> tenants = sending.getTenantSearch().search(searchText, unhealthyOnly, pageRequest);
    Tenant exactMatch =
        searchText.isEmpty() || unhealthyOnly
            ? null
            : sending.getTenantService().findTenant(searchText).orElse(null);
    if (exactMatch != null) {
      boolean isFirstPage = pageRequest.cursor() == null;
      List<Tenant> otherMatches =
          tenants.data().stream().filter(tenant -> !tenant.id().equals(exactMatch.id())).toList();
      if (isFirstPage && otherMatches.isEmpty()) {
        return new PageResponse.Redirect(PageUrls.forTenant(exactMatch.id()));
      }
      // A short UID is part of many others, so its tenant moves to the top of the first page.
      tenants =
          new Page<>(
              isFirstPage
                  ? Stream.concat(Stream.of(exactMatch), otherMatches.stream()).toList()
                  : otherMatches,
              tenants.next());
    }
    return PageResponse.ofTemplate("console/tenants")
        .with("searchText", searchText)
        .with("unhealthyOnly", unhealthyOnly)
        .with("backlog", operations.getStatus().tenants())
        .with("tenants", tenants)
        .with(
            "healthByTenantId",
            sending.getTenantHealthSearch().readTenantHealth(tenants.map(Tenant::id).data()));
  }

  PageResponse.Page showTenant(PageRequestContext request) {
    Tenant tenant = sending.getTenantService().getTenant(request.getPathParameter("tenant"));
    SearchFilter tenantFilter = SearchFilter.builder().tenant(tenant.id()).build();
    SendingRedactor redactor = SendingRedactor.forCurrentActor();
    Page<Endpoint> endpoints =
        sending.getEndpointService(tenant).listEndpoints(request.parsePagination());
    Map<String, EndpointFailure> failures =
        new HashMap<>(sending.getTenantHealthSearch().readFailures(endpoints.data()));
    failures.replaceAll((_, failure) -> failure.mapAttempt(redactor::redactAttempt));
    if (redactor.canReadPayloads()
        && failures.values().stream().anyMatch(EndpointFailure::hasResponseBody)) {
      Futures.await(
          auditLog.recordRead(AuditAction.BODY_READ, PageUrls.forTenant(tenant.id()), null));
    }
    List<DeliverySummary> recentDeliveries =
        operations.searchDeliveries(tenantFilter, PageRequest.first(RECENT_DELIVERY_COUNT)).data();
    return PageResponse.ofTemplate("console/tenant")
        .with("tenant", tenant)
        .with("endpoints", endpoints.map(redactor::redactEndpoint))
        .with("failures", failures)
        .with("recentDeliveries", recentDeliveries)
        .with("erasedEventIds", erasedEventLookup.findErasedEventIds(recentDeliveries));
  }

  PageResponse createPortalLink(PageRequestContext request) {
    Tenant tenant = sending.getTenantService().getTenant(request.getPathParameter("tenant"));
    return showTenant(request)
        .with(
            "portalLink",
            sending
                .getPortalTokenService()
                .createLink(
                    tenant,
                    PortalTokenService.DEFAULT_LIFETIME,
                    EnumSet.allOf(PortalPermission.class))
                .url());
  }
}
