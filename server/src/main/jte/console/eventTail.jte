@import dev.belay.model.EventId
@import dev.belay.model.operations.DeliveryState
@import dev.belay.server.console.ListFilters
@import dev.belay.server.console.TailBatch
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.time.Duration
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param ListFilters filters
@param TailBatch batch
@param List<EventId> shownIds
@param Map<EventId, DeliveryState> states
@param Duration pollInterval
@template.partials.page(layout = layout, title = "Live tail", subtitle = @`Events as they arrive, newest first. The latest ${TailBatch.MAX_EVENTS} stay on this page.`, actions = @`
  <a class="button" href="${filters.buildUrl("/console/events")}">Back to the list</a>
`, body = @`
  @template.console.partials.filterChips(filters, PageUrls.LIVE_TAIL)
  <noscript><p class="callout warn">The live tail needs JavaScript. Reload the page to see newer events.</p></noscript>
  <section class="card" id="tail" aria-label="Arriving events" data-next-url="${UrlEncoding.buildUrl(PageUrls.LIVE_TAIL, PageUrls.withParameter(filters.linkValues(), "cursor", batch.nextCursor()))}" data-skipped-count="${batch.skippedCount()}" data-count-exact="${String.valueOf(batch.isCountExact())}" data-max-rows="${TailBatch.MAX_EVENTS}" data-interval-millis="${pollInterval.toMillis()}">
    <header class="list-header">
      <div class="tail-status">
        <span role="status"><span id="tail-status" class="badge plain">Not connected</span></span>
        <h2 id="tail-count">No new events yet</h2>
      </div>
      <button id="tail-toggle" type="button" hidden>Pause</button>
      <a id="tail-sign-in" class="button primary" href="${filters.buildUrl(PageUrls.LIVE_TAIL)}" hidden>Sign in again</a>
    </header>
    <p id="tail-skipped" class="list-notice warn" hidden><strong id="tail-skipped-count"></strong> More than ${TailBatch.MAX_EVENTS} arrived between two updates. Nothing is lost: <a href="${filters.buildUrl("/console/events")}">the list</a> has them all.</p>
    <div id="tail-table" hidden="${batch.events().isEmpty()}">@template.console.partials.eventTable(batch.events(), states)</div>
    <div class="empty" hidden="${!batch.events().isEmpty()}">@template.partials.icon(layout, "events")<h3>Waiting for events</h3><p>Each ${filters.values().isEmpty() ? "" : "matching "}event appears here when Belay has stored it.</p></div>
  </section>
  <div id="tail-states" hidden>
    @for(EventId id : shownIds)
      @if(states.containsKey(id))<div data-key="${id.toString()}"><span data-delivery-state>@template.partials.badge(Severity.of(states.get(id)), states.get(id).toString())</span></div>@endif
    @endfor
  </div>
  <script src="${layout.webApp().getAssetPath("live-tail.js")}" type="module"></script>
`)
