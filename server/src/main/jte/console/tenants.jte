@import dev.belay.internal.store.tenant.TenantHealth
@import dev.belay.internal.store.tenant.TenantSearch
@import dev.belay.model.Page
@import dev.belay.model.operations.SystemStatus
@import dev.belay.model.sending.Tenant
@import dev.belay.server.console.SummaryCard
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param String searchText
@param SystemStatus.TenantTotals backlog
@param boolean unhealthyOnly
@param Page<Tenant> tenants
@param Map<String, TenantHealth> healthByTenantId
!{Map<String, String> textQuery = searchText.isEmpty() ? Map.of() : Map.of("q", searchText);}
!{Map<String, String> unhealthyQuery = PageUrls.withParameter(textQuery, "unhealthy", "true");}
@template.partials.page(layout = layout, title = "Tenants", subtitle = @`Your customers. Belay sends the webhooks that you publish to their endpoints.`, body = @`
  @if(tenants.data().isEmpty() && searchText.isEmpty() && !unhealthyOnly)
    <section class="card">
      @template.partials.emptyList(layout = layout, icon = "tenants", title = "No tenants", description = @`Create one with <code>POST /api/v1/app</code> on this listener, or with a Svix SDK that uses this listener’s URL. Each tenant can manage its endpoints in a portal.`)
    </section>
  @else
    @template.partials.summaryCards(cards = List.of(
      new SummaryCard("Pending", DisplayFormat.formatCount(backlog.pending()), DisplayFormat.formatCount(backlog.retrying()) + " waiting for a retry", Severity.PLAIN),
      new SummaryCard("Held", DisplayFormat.formatCount(backlog.held()), "Blocked by ordering keys", Severity.PLAIN),
      new SummaryCard("Dead letters", DisplayFormat.formatCount(backlog.dead()), "Tenants can resend these", Severity.WARN.orPlainIfZero(backlog.dead()))))
    <form class="card padded search" action="/console/tenants" role="search">
      <input type="search" name="q" value="${searchText}" aria-label="Search" placeholder="Name, UID or ID" maxlength="${TenantSearch.MAX_TEXT_LENGTH}" spellcheck="false" autocapitalize="off">
      @if(unhealthyOnly)<input type="hidden" name="unhealthy" value="true">@endif
      <button class="primary">Search</button>
    </form>
    <section class="card">
      <header>
        <nav class="tabs" aria-label="Health">
          <a href="${UrlEncoding.buildUrl("/console/tenants", textQuery)}" aria-current="${unhealthyOnly ? null : "true"}">All</a>
          <a href="${UrlEncoding.buildUrl("/console/tenants", unhealthyQuery)}" aria-current="${unhealthyOnly ? "true" : null}">Unhealthy</a>
        </nav>
      </header>
      @if(tenants.data().isEmpty())
        @template.partials.emptyList(layout = layout, icon = "tenants", title = searchText.isEmpty() ? "No tenant is unhealthy" : "No tenant matches", description = @`@if(searchText.isEmpty())A tenant is listed here while an endpoint is failing, or after Belay has disabled one.@else Each word must occur in the name or the UID, in any case. An ID matches by its start.@endif <a href="/console/tenants">Show all tenants</a>.`)
      @else
        <div class="scroll"><table>
          <thead><tr><th>Name</th><th>Health</th><th class="hide-on-mobile">UID</th><th class="hide-on-tablet">ID</th><th class="hide-on-mobile number">Created</th></tr></thead>
          <tbody>
          @for(Tenant tenant : tenants.data())
            <tr>
              <td><a class="primary-link truncate" href="${PageUrls.forTenant(tenant.id())}">${DisplayFormat.formatText(tenant.settings().name())}</a><span class="row-detail mono mobile-only">${tenant.settings().uid() == null ? tenant.id() : DisplayFormat.formatText(tenant.settings().uid())}</span></td>
              <td>@template.console.partials.tenantHealth(healthByTenantId.getOrDefault(tenant.id(), TenantHealth.NO_ENDPOINTS))</td>
              <td class="hide-on-mobile mono"><span class="truncate">${DisplayFormat.formatText(tenant.settings().uid())}</span></td>
              <td class="hide-on-tablet mono muted">${tenant.id()}</td>
              <td class="hide-on-mobile number muted">@template.partials.relativeTime(tenant.createdAt())</td>
            </tr>
          @endfor
          </tbody>
        </table></div>
        @template.partials.nextPageLink("/console/tenants", unhealthyOnly ? unhealthyQuery : textQuery, tenants.next())
      @endif
    </section>
  @endif
`)
