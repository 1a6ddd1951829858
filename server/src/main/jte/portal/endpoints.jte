@import dev.belay.internal.store.tenant.EndpointFailure
@import dev.belay.model.Page
@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.PortalAccess
@import dev.belay.model.sending.PortalPermission
@import dev.belay.server.web.PageLayout
@import java.util.Map
@param PageLayout layout
@param PortalAccess access
@param Page<Endpoint> endpoints
@param Map<String, EndpointFailure> failures
@template.partials.page(layout = layout, title = "Endpoints", subtitle = @`The URLs that your webhooks are sent to.`, actions = @`
  @if(access.hasPermission(PortalPermission.MANAGE_ENDPOINT))<a class="button primary" href="/portal/endpoints/new">Add an endpoint</a>@endif
`, body = @`
  <section class="card">
    @if(endpoints.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "destinations", title = "No endpoints yet", description = @`Add a URL that accepts POST requests and responds with a 2xx status. Each endpoint has a signing secret for verifying its webhooks.`)
    @else
      @template.partials.endpointTable(layout, endpoints.data(), failures)
      @template.partials.nextPageLink("/portal/endpoints", Map.of(), endpoints.next())
    @endif
  </section>
`)
