@import dev.belay.internal.store.tenant.EndpointFailure
@import dev.belay.model.EventId
@import dev.belay.model.Page
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.Tenant
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@import java.util.Set
@param PageLayout layout
@param Tenant tenant
@param Page<Endpoint> endpoints
@param Map<String, EndpointFailure> failures
@param List<DeliverySummary> recentDeliveries
@param Set<EventId> erasedEventIds
@param String portalLink = null
@template.partials.page(layout = layout, title = DisplayFormat.formatText(tenant.settings().name()), subtitle = @`<span class="mono">${tenant.id()}@if(tenant.settings().uid() != null) · ${tenant.settings().uid()}@endif</span>`, actions = @`
  @if(layout.can(Permission.CREATE_PORTAL_LINKS))@template.partials.form(layout = layout, action = PageUrls.forTenant(tenant.id()) + "/link", body = @`<button>Create a portal link</button>`)@endif
`, body = @`
  @if(portalLink != null)
    <p class="callout info" role="status">For one hour, anyone with this link can manage this tenant’s endpoints and secrets: <a class="mono" href="${portalLink}" target="_blank" rel="noreferrer">${portalLink}</a></p>
  @endif
  <section class="card">
    <header><h2>Endpoints</h2></header>
    @if(endpoints.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "destinations", title = "No endpoints", description = @`This tenant’s messages are not delivered until it has an endpoint. With a portal link, it can add its own endpoints.`)
    @else
      @template.partials.endpointTable(layout, endpoints.data(), failures)
      @template.partials.nextPageLink(PageUrls.forTenant(tenant.id()), Map.of(), endpoints.next())
    @endif
  </section>
  <section class="card">
    <header><h2>Latest deliveries</h2><a href="${PageUrls.forDeliveries(Map.of("tenant", tenant.id()))}">See all</a></header>
    @if(recentDeliveries.isEmpty())
      @template.partials.emptyState(layout = layout, icon = "deliveries", title = "No deliveries yet", description = @`Publish a message with <code>POST /api/v1/app/{app}/msg</code>.`)
    @else
      @template.console.partials.deliveryTable(recentDeliveries, erasedEventIds)
    @endif
  </section>
`)
