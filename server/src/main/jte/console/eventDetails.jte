@import dev.belay.internal.text.LogSanitizer
@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.model.operations.EventDetails
@import dev.belay.model.operations.EventSummary
@import dev.belay.server.console.EventTimeline
@import dev.belay.server.console.PayloadDisplay
@import dev.belay.server.console.SummaryCard
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.HighlightedBody
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.*
@param PageLayout layout
@param EventDetails details
@param boolean isRecovered
@param List<SummaryCard> cards
@param EventTimeline timeline
@param PayloadDisplay payloadDisplay
@param HighlightedBody body = null
!{EventSummary event = details.event();}
!{boolean inProgress = details.deliveries().stream().anyMatch(delivery -> delivery.state() == DeliveryState.PENDING || delivery.state() == DeliveryState.HELD);}
!{boolean isErased = payloadDisplay == PayloadDisplay.ERASED;}
!{boolean canReplay = layout.can(Permission.OPERATE) && !isErased;}
!{var eventFilter = Map.of("event_id", event.id().toString());}
@template.partials.page(layout = layout, refreshSeconds = inProgress ? 2 : 5, title = event.type() == null ? "Event without a type" : LogSanitizer.sanitize(event.type(), 120), subtitle = @`<span class="mono" data-refresh-url="${PageUrls.forEvent(event.id())}/status">${event.id().toString()}</span>`, actions = @`
  @if(canReplay && details.deliveries().isEmpty())<a class="button primary" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, eventFilter)}">Replay…</a>@endif
  @if(canReplay && event.tenant() == null)<a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, PageUrls.withParameter(eventFilter, "backfill", "true"))}">Replay to a destination…</a>@endif
  @if(layout.can(Permission.EXPORT) && !isErased)<a class="button" href="${PageUrls.forExport(eventFilter)}">Export</a>@endif
  @if(layout.can(Permission.ERASE) && !isErased)<a class="button danger" href="${PageUrls.forErasure(eventFilter)}">Erase…</a>@endif
`, body = @`
  @if(isErased)
    <p class="callout plain" id="erased"><strong>This event was erased</strong> at @template.partials.absoluteTime(event.erasedAt()). It cannot be replayed, and a duplicate of it is still recognized.</p>
  @endif
  @if(isRecovered)
    <p class="callout info" id="recovered"><strong>This event was recovered.</strong> Its webhook had not arrived when the reconciliation of <a href="${PageUrls.forSource(event.source())}">${DisplayFormat.formatText(event.source())}</a> found it at the provider.</p>
  @endif
  @if(event.conflictOf() != null)
    <p class="callout bad"><strong>This may be a forgery.</strong> It has the same provider event ID as <a href="${PageUrls.forEvent(event.conflictOf())}">an earlier event</a>, but a different body. Compare the two before you replay it.</p>
  @endif
  @if(!details.conflicts().isEmpty())
    <p class="callout warn"><strong>Its provider event ID was received again with a different body.</strong> See <a href="${PageUrls.forEvent(details.conflicts().get(details.conflicts().size() - 1))}">the latest conflict</a>.</p>
  @endif
  @template.partials.summaryCards(cards, "compact")
  @if(!details.deliveries().isEmpty())
    <section class="card scroll" aria-label="Deliveries"><table>
      <thead><tr><th>Destination</th><th>State</th><th class="hide-on-mobile number">Attempts</th><th class="hide-on-mobile">Result</th><th><span class="visually-hidden">Actions</span></th></tr></thead>
      <tbody>
      @for(DeliverySummary delivery : details.deliveries())
        <tr>
          <td><a class="truncate" href="${event.tenant() == null ? PageUrls.forDestination(delivery.destination()) : PageUrls.forDeliveries(Map.of("destination", delivery.destination()))}">${DisplayFormat.formatDestination(delivery.destination())}</a></td>
          <td>@template.partials.badge(Severity.of(delivery.state()), delivery.state().toString())</td>
          <td class="hide-on-mobile number">${delivery.attempts()}</td>
          <td class="hide-on-mobile muted long-text">@if(delivery.state() == DeliveryState.SKIPPED)${EventTimeline.formatSkipReason(details, delivery)}@else@template.console.partials.deliveryResult(delivery)@endif</td>
          <td><div class="row end">
            @if(layout.can(Permission.READ_PAYLOADS) && !isErased && event.tenant() == null && (delivery.state() == DeliveryState.SKIPPED || delivery.state() == DeliveryState.DEAD))<a class="button hide-on-mobile" href="${PageUrls.forDestination(delivery.destination())}/editor?event=${event.id().toString()}">Try in the editor</a>@endif
            @if(layout.can(Permission.OPERATE) && delivery.state().isOpen())<a class="button danger" href="${PageUrls.forBulkAction(BulkAction.Kind.DISCARD, delivery)}">Discard…</a>@endif
            @if(canReplay && (delivery.state() == DeliveryState.DEAD || !delivery.state().isOpen()))<a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, delivery)}">Replay…</a>@endif
          </div></td>
        </tr>
      @endfor
      </tbody>
    </table></section>
  @endif
  <div class="two-columns">
    <div class="stack">
      <section class="card" id="timeline">
        <header><h2>Timeline</h2>@if(timeline.omittedCount() > 0)<span class="muted small">${DisplayFormat.formatCount(timeline.omittedCount())} earlier entries are omitted</span>@endif</header>
        <ol class="timeline">
          @for(EventTimeline.Entry entry : timeline.entries())
            <li class="${entry.severity().toString()}" data-key="${entry.computeKey()}">
              <div class="heading-row"><h3>${entry.title()}</h3><time class="muted small" datetime="${entry.time().toString()}" title="${DisplayFormat.formatTime(entry.time())}">${entry == timeline.entries().get(0) ? DisplayFormat.formatTime(entry.time()) : "+" + DisplayFormat.formatDurationMillis(Math.max(0, entry.time().toEpochMilli() - event.receivedAt().toEpochMilli()))}</time></div>
              <p class="muted">${entry.detail()}</p>
              @if(entry.responseBody() != null && !entry.responseBody().isBlank())
                @template.console.partials.eventPayload(display = payloadDisplay, id = "response-" + entry.computeKey(), content = @`@template.partials.highlightedBody(HighlightedBody.ofResponseBody(entry.responseBody()))`)
              @endif
            </li>
          @endfor
        </ol>
      </section>
      <section class="card">
        <header><h2>Details</h2></header>
        <dl class="properties">
          <dt>Source</dt><dd><a href="${PageUrls.forEvents("source", event.source())}">${DisplayFormat.formatText(event.source())}</a></dd>
          @if(event.tenant() != null)<dt>Tenant</dt><dd><a href="${PageUrls.forTenant(event.tenant())}">${DisplayFormat.formatText(event.tenant())}</a></dd>@endif
          <dt>Provider event ID</dt><dd class="mono">${DisplayFormat.formatText(event.providerEventId())}</dd>
          <dt>Ordering key</dt><dd class="mono">@if(event.key() == null)–@else<a href="${PageUrls.forEvents("key", event.key())}">${DisplayFormat.formatText(event.key())}</a>@endif</dd>
          @if(event.occurredAt() != null)<dt>Occurred</dt><dd>@template.partials.absoluteTime(event.occurredAt())</dd>@endif
          <dt>Method</dt><dd class="mono">${DisplayFormat.formatText(details.method())}</dd>
          @if(!isErased)<dt>Size</dt><dd>${DisplayFormat.formatBytes(event.size())}</dd>@endif
          @template.console.partials.eventPayload(display = payloadDisplay, id = "request-details", content = @`
            @if(details.path() != null)<dt>Path</dt><dd class="mono">${LogSanitizer.sanitize(details.path())}</dd>@endif
            @if(details.query() != null)<dt>Query</dt><dd class="mono">${LogSanitizer.sanitize(details.query())}</dd>@endif
            <dt>SHA-256</dt><dd class="mono">${details.sha256()}</dd>
          `)
        </dl>
      </section>
    </div>
    <div class="stack">
      @if(payloadDisplay == PayloadDisplay.FORBIDDEN)
        <section class="card" id="payload-hidden">
          <header><h2>Body and headers</h2></header>
          @template.partials.emptyState(layout = layout, icon = "rejected", title = "Hidden from your role", description = @`The roles <strong>operator</strong> and <strong>admin</strong> can read this event’s body, headers and query, and the receivers’ responses.`)
        </section>
      @elseif(isErased)
        <section class="card" id="payload-erased">
          <header><h2>Body and headers</h2></header>
          @template.partials.emptyState(layout = layout, icon = "events", title = "Erased", description = @`The body, headers, query, provider event ID, ordering key and receivers’ responses were permanently removed.`)
        </section>
      @endif
      @template.console.partials.eventPayload(display = payloadDisplay, id = "payload", content = @`
        !{var headers = new ArrayList<Map.Entry<String, String>>(); details.headers().forEach((name, value) -> headers.add(Map.entry(name, value)));}
        <section class="card" id="body">
          <header><h2>Body</h2><a href="${PageUrls.forEvent(event.id())}/body">Download ${DisplayFormat.formatBytes(event.size())}</a></header>
          @if(event.size() == 0)<p class="padded muted">The body is empty.</p>@else@template.partials.highlightedBody(body)@endif
        </section>
        <section class="card" id="headers">
          <header><h2>Headers</h2><span class="muted small">Credentials are not stored</span></header>
          <dl class="properties mono">
            @for(var header : headers)<dt>${DisplayFormat.formatText(header.getKey())}</dt><dd>${DisplayFormat.formatText(header.getValue())}</dd>@endfor
          </dl>
        </section>
      `)
    </div>
  </div>
`)
