@import dev.belay.model.EventId
@import dev.belay.model.Page
@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.EventSummary
@import dev.belay.model.operations.MatchCount
@import dev.belay.server.console.ListFilters
@import dev.belay.server.console.NameSuggestions
@import dev.belay.server.http.Permission
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param ListFilters filters
@param NameSuggestions suggestions
@param String searchText = ""
@param Page<EventSummary> page = null
@param MatchCount total = null
@param Map<EventId, DeliveryState> states = null
@param String errorMessage = null
!{var values = filters.values();}
!{List<String> flags = List.of("unrouted", "conflict", "recovered");}
@template.partials.page(layout = layout, title = "Events", errorMessage = errorMessage, subtitle = @`Every webhook that Belay accepted and stored, with its delivery state.`, actions = @`
  <div class="tabs event-tabs">
    <a href="/console/events" aria-current="${flags.stream().anyMatch(values::containsKey) ? null : "true"}">All</a>
    <a href="/console/events?unrouted=true" aria-current="${"true".equals(values.get("unrouted")) ? "true" : null}">Unrouted</a>
    <a href="/console/events?conflict=true" aria-current="${"true".equals(values.get("conflict")) ? "true" : null}">Conflicts</a>
    <a href="/console/events?recovered=true" aria-current="${"true".equals(values.get("recovered")) ? "true" : null}">Recovered</a>
  </div>
  @if(errorMessage == null)<a class="button" href="${filters.without(List.of("until")).buildUrl(PageUrls.LIVE_TAIL)}">Live tail</a>@endif
`, body = @`
  <div class="card padded filter-card" role="search">
    <form class="search" action="/console/events">
      <input type="search" name="q" value="${searchText}" aria-label="Search" placeholder="ID, ordering key or type" spellcheck="false" autocapitalize="off" autocomplete="off">
      <button class="primary">Search</button>
    </form>
    @template.partials.form(layout = layout, action = "/console/events", body = @`
      @template.console.partials.eventFilterFields(layout = layout, filters = filters, suggestions = suggestions, isDeliveryList = false, isRejectedInput = errorMessage != null)
    `)
    @if(errorMessage == null)@template.console.partials.filterChips(filters, "/console/events")@endif
  </div>
  @if(page != null)
    @template.console.partials.listResults(layout = layout, filters = filters, path = "/console/events", page = page, total = total, singular = "event", plural = "events", actions = @`
      @if(layout.can(Permission.OPERATE) && "true".equals(values.get("unrouted")))
        <a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, filters.linkValues())}">Route these events again…</a>
      @endif
      @if(layout.can(Permission.OPERATE) && !values.containsKey("conflict") && (page.data().isEmpty() || page.data().stream().anyMatch(event -> event.tenant() == null)))
        <a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, PageUrls.withParameter(filters.linkValues(), "backfill", "true"))}">Replay to a destination…</a>
      @endif
      @if(layout.can(Permission.EXPORT))<a class="button" href="${PageUrls.forExport(filters.linkValues())}">Export</a>@endif
      @if(layout.can(Permission.ERASE) && !values.isEmpty())<a class="button danger" href="${PageUrls.forErasure(filters.linkValues())}">Erase…</a>@endif
    `, table = @`@template.console.partials.eventTable(page.data(), states)`, emptyState = @`
      @if(values.isEmpty())
        @template.partials.emptyList(layout = layout, icon = "events", title = "No events yet", description = @`Set your provider’s webhook URL to <code>/in/SOURCE</code> on the public listener, or send a signed test event with <code>belay send SOURCE</code>.`)
      @elseif("true".equals(values.get("recovered")))
        @template.partials.emptyList(layout = layout, icon = "events", title = "No recovered event matches", description = @`An event is recovered if its webhook never arrived, and the reconciliation of its <a href="/console/sources">source</a> found it at the provider.`)
      @else
        @template.partials.emptyList(layout = layout, icon = "events", title = "No event matches", description = @`If the provider reports that it sent the event, check the <a href="/console/refused">rejected requests</a>, or <a href="/console/events">clear the filters</a>.`)
      @endif
    `)
  @elseif(errorMessage == null)
    <section class="card" aria-label="Results">
      <div class="empty">
        @template.partials.icon(layout, "events")
        <h2>No event matches</h2>
        <p>No ID, ordering key or type starts with this text. The search is case-sensitive. If the provider reports that it sent the event, check the <a href="/console/refused">rejected requests</a>.</p>
        @if(layout.can(Permission.READ_PAYLOADS))
          @template.partials.form(layout = layout, action = "/console/events", body = @`<input type="hidden" name="contains" value="${searchText}"><button class="button">Search the bodies for it</button>`)
        @endif
      </div>
    </section>
  @endif
`)
