@import dev.belay.internal.definition.Definition
@import dev.belay.model.EventId
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.model.operations.HeldKey
@import dev.belay.model.operations.SystemStatus
@import dev.belay.server.console.DestinationHealth
@import dev.belay.server.console.SummaryCard
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@import java.util.Map
@import java.util.Set
@param PageLayout layout
@param DestinationHealth health
@param Definition definition
@param List<String> sourceNames
@param boolean monitoringEnabled
@param List<HeldKey> heldKeys
@param long heldKeyCount
@param List<DeliverySummary> recentDeliveries
@param Set<EventId> erasedEventIds
@param boolean flashMessageOutdated
!{SystemStatus.DestinationStatus destination = health.status();}
!{DestinationHealth.State state = health.computeState();}
!{String path = PageUrls.forDestination(destination.name());}
@template.partials.page(layout = layout, refreshSeconds = 5, flashMessageOutdated = flashMessageOutdated, title = DisplayFormat.formatText(destination.name()), subtitle = @`<span class="mono">${DisplayFormat.formatText(destination.target())}</span>`, actions = @`
  @if(destination.target() != null && layout.can(Permission.OPERATE))
    @if(destination.paused())
      @template.partials.form(layout = layout, action = path + "/resume", body = @`<button class="primary">Resume</button>`)
    @else
      @template.partials.form(layout = layout, action = path + "/retry", body = @`<button>Retry now</button>`)
      @template.partials.form(layout = layout, action = path + "/pause", body = @`<button>Pause</button>`)
    @endif
  @endif
  @if(definition != null && definition.error() == null && layout.can(Permission.READ_PAYLOADS))<a class="button" href="${path}/editor">Filter and transform</a>@endif
  @template.console.partials.definitionActions(layout, definition)
`, body = @`
  @template.console.partials.loadError(definition)
  @if(destination.target() == null && definition == null)
    <p class="callout bad"><strong>This destination is no longer configured.</strong> Its deliveries are held. Restore it in <code>belay.yaml</code>, or <a href="${PageUrls.forDeliveries(Map.of("destination", destination.name(), "state", "held"))}">discard the held deliveries</a>.</p>
  @elseif(state == DestinationHealth.State.BREAKER_OPEN)
    <p class="callout bad"><strong>The circuit breaker is open, because the receiver seems to be down.</strong> Deliveries wait without using their retries, and resume when a probe request succeeds.</p>
  @endif
  @if(health.lastError() != null)
    <p id="last-error" class="callout ${health.lastError().recovered() ? "plain" : "bad"}">@template.console.partials.lastError(health.lastError())@if(health.lastError().recovered()) · An attempt has succeeded since.@endif</p>
  @elseif(!monitoringEnabled)
    <p class="callout warn"><strong>Monitoring is off,</strong> so the last error is not tracked. Open a delivery to see its attempts.</p>
  @endif
  @template.partials.summaryCards(cards = List.of(
    new SummaryCard("State", DisplayFormat.toSentenceCase(state.label), state.detail, state.severity),
    new SummaryCard("Pending", DisplayFormat.formatCount(destination.pending()), DisplayFormat.formatCount(destination.retrying()) + " waiting for a retry", Severity.PLAIN),
    new SummaryCard("Held", DisplayFormat.formatCount(destination.held()), destination.paused() ? "Until you resume" : "Blocked by ordering keys", Severity.WARN.orPlainIfZero(destination.held())),
    new SummaryCard("Dead letters", DisplayFormat.formatCount(destination.dead()), "To replay or discard", Severity.BAD.orPlainIfZero(destination.dead()))))
  @if(!heldKeys.isEmpty())
    <section class="card" id="held-keys">
      <header><h2>Held keys</h2><span class="muted small">An undelivered event blocks later events with its ordering key. Largest backlog first.</span></header>
      <div class="scroll"><table>
        <thead><tr><th>Ordering key</th><th class="number">Held</th><th>Blocking event</th><th class="hide-on-mobile">Result</th></tr></thead>
        <tbody>
        @for(HeldKey key : heldKeys)
          <tr>
            <td class="mono"><a class="primary-link truncate" href="${PageUrls.forEvent(key.first().eventId())}">${DisplayFormat.formatText(key.first().key())}</a></td>
            <td class="number">${DisplayFormat.formatCount(key.held())}</td>
            <td>@template.partials.badge(Severity.of(key.first().state()), key.first().state().toString()) <span class="hide-on-mobile wrap">${DisplayFormat.formatText(key.first().type())}</span></td>
            <td class="hide-on-mobile muted long-text">@template.console.partials.deliveryResult(key.first())</td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      @if(heldKeyCount > heldKeys.size())
        <footer><span>These are ${heldKeys.size()} of ${DisplayFormat.formatCount(heldKeyCount)} held keys.</span><a href="${PageUrls.forDeliveries(Map.of("destination", destination.name(), "state", "held"))}">See all held deliveries</a></footer>
      @endif
    </section>
  @endif
  <section class="card">
    <header><h2>Latest deliveries</h2><a href="${PageUrls.forDeliveries(Map.of("destination", destination.name()))}">See all</a></header>
    @if(recentDeliveries.isEmpty())
      @template.partials.emptyState(layout = layout, icon = "deliveries", title = "No deliveries yet", description = @`Check that a source lists this destination in <code>to</code>, then run <code>belay send SOURCE</code>.`)
    @else
      @template.console.partials.deliveryTable(recentDeliveries, erasedEventIds)
    @endif
  </section>
  @if(definition != null)
    @template.console.partials.settingsCard(definition = definition, properties = @`
      <dt>Sources</dt>
      <dd>@if(sourceNames.isEmpty())None. Choose this destination in a <a href="/console/sources">source</a>.@else@template.console.partials.sourceLinks(destination.name(), sourceNames)@endif</dd>
    `)
  @endif
`)
