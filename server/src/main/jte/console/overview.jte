@import dev.belay.internal.config.DefinitionKind
@import dev.belay.model.operations.Alert
@import dev.belay.model.operations.SystemStatus
@import dev.belay.server.console.AlertLink
@import dev.belay.server.console.ChartRange
@import dev.belay.server.console.DestinationHealth
@import dev.belay.server.console.SummaryCard
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param ChartRange selectedRange
@param String seriesJson
@param List<Alert> alerts
@param SystemStatus status
@param List<SystemStatus.SourceStatus> sources
@param List<SystemStatus.SourceStatus> incompleteSources
@param boolean isEmpty
@param List<DestinationHealth> destinations
@param boolean monitoringEnabled
@param String reloadError
@param List<SummaryCard> cards
!{List<DestinationHealth> failingDestinations = destinations.stream().filter(health -> health.computeState().severity == Severity.BAD && health.getCurrentError() != null).toList();}
@template.partials.page(layout = layout, refreshSeconds = 5, title = "Overview", actions = @`
  <nav class="tabs" aria-label="Time range" hidden="${!monitoringEnabled}">
    @for(ChartRange range : ChartRange.values())<a href="/console?span=${range.toString()}" aria-current="${range == selectedRange ? "true" : null}">${range.toString()}</a>@endfor
  </nav>
`, body = @`
  @if(isEmpty && layout.can(Permission.MANAGE_DEFINITIONS))
    <section class="card empty" id="first-run">
      @template.partials.icon(layout, "sources")
      <h2>Receive your first webhook</h2>
      <p>Choose a provider, give it a URL, paste its secret, and watch the first event arrive.</p>
      <a class="button primary" href="${PageUrls.forNewDefinition(DefinitionKind.SOURCE)}">Choose a provider</a>
    </section>
  @endif
  @if(!monitoringEnabled)
    <p class="callout warn"><strong>Monitoring is off.</strong> No alert can fire, and traffic and errors are not recorded. To turn it on, remove <code>monitoring: off</code> from <code>belay.yaml</code> and restart.</p>
    @if(reloadError != null)<p class="callout bad"><strong>The last configuration reload failed:</strong> ${reloadError}</p>@endif
  @elseif(alerts.isEmpty() && failingDestinations.isEmpty() && incompleteSources.isEmpty())
    <p class="callout good"><strong>No alert is firing.</strong>@if(status.sources().stream().allMatch(source -> source.lastEventAt() == null) && !status.sources().isEmpty() && status.sources().size() == status.sourceCount()) No source has received an event yet. Try <code>belay send ${status.sources().get(0).name()}</code>.@endif</p>
  @elseif(!alerts.isEmpty())
    <section class="card alerts" id="alerts" aria-label="Firing alerts">
      @for(Alert alert : alerts)
        <div data-key="${alert.rule()} ${alert.subject()}">
          @template.partials.badge(Severity.BAD, alert.rule().replace('-', ' '))
          <div class="wrap">
            <p class="alert-summary">${DisplayFormat.formatText(alert.summary())}</p>
            <%-- The action has each command in double quotes. --%>
            !{String[] actionParts = alert.action().split("\"", -1);}
            <p class="muted small">@for(int index = 0; index < actionParts.length; index++)@if(index % 2 == 0)${actionParts[index]}@else<code>${actionParts[index]}</code>@endif@endfor</p>
            <div class="row">@for(AlertLink link : AlertLink.listFor(alert))<a class="button" href="${link.url()}">${link.label()}</a>@endfor</div>
          </div>
          <span class="muted small">@template.partials.relativeTime(alert.since())</span>
        </div>
      @endfor
    </section>
  @endif
  @for(DestinationHealth health : failingDestinations)
    <p class="callout bad" data-key="${health.status().name()}"><strong>Deliveries to <a href="${PageUrls.forDestination(health.status().name())}">${DisplayFormat.formatText(health.status().name())}</a> are failing.</strong> @template.console.partials.lastError(health.getCurrentError())</p>
  @endfor
  @for(SystemStatus.SourceStatus source : incompleteSources)
    @template.console.partials.reconciliationWarnings(status = source.reconciliation(), sourceLink = @`<a href="${PageUrls.forSource(source.name())}">${source.name()}</a>`)
  @endfor
  @template.partials.summaryCards(cards)
  @if(monitoringEnabled)
    <div class="two-columns charts" id="charts" data-script-rendered data-series="${seriesJson}">
      @template.console.partials.chart("traffic", "Traffic", "Per " + DisplayFormat.formatDurationMillis(selectedRange.getStepMillis()))
      @template.console.partials.chart("success", "Success rate", "99.9% is healthy")
      @template.console.partials.chart("latency", "Latency", "Mean")
      @template.console.partials.chart("backlog", "Backlog", "Pending and held")
    </div>
    <link rel="stylesheet" href="${layout.webApp().getAssetPath("uplot.css")}">
    <script src="${layout.webApp().getAssetPath("uplot.js")}" defer></script>
    <script src="${layout.webApp().getAssetPath("charts.js")}" type="module"></script>
  @endif
  <div class="two-columns" id="sources-and-destinations">
    <section class="card">
      <header><h2>Sources</h2><a href="/console/sources">See all${status.sourceCount() > sources.size() ? " " + DisplayFormat.formatCount(status.sourceCount()) : ""}</a></header>
      @if(sources.isEmpty())
        @template.console.partials.noSources(layout)
      @else
        <div class="scroll"><table>
          <thead><tr><th>Name</th><th class="hide-on-mobile">Provider</th><th class="number">Last event</th><th class="number">Last rejection</th></tr></thead>
          <tbody>
          @for(SystemStatus.SourceStatus source : sources)
            <tr>
              <td><a class="primary-link truncate" href="${PageUrls.forSource(source.name())}">${source.name()}</a>@template.console.partials.verifiedTime(source.reconciliation())</td>
              <td class="hide-on-mobile muted">${source.provider()}</td>
              <td class="number muted">@template.partials.relativeTime(source.lastEventAt())</td>
              <td class="number muted">@template.console.partials.rejectionsLink(source.name(), source.lastRejectionAt())</td>
            </tr>
          @endfor
          </tbody>
        </table></div>
      @endif
    </section>
    <section class="card">
      <header><h2>Destinations</h2><a href="/console/destinations">See all</a></header>
      @template.console.partials.destinationTable(layout, destinations, false)
    </section>
  </div>
`)
