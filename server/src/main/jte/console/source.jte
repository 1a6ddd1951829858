@import dev.belay.internal.definition.Definition
@import dev.belay.model.EventId
@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.EventSummary
@import dev.belay.model.operations.Rejection
@import dev.belay.server.console.FormErrors
@import dev.belay.server.console.ProviderChoices
@import dev.belay.server.console.ReconciliationCard
@import dev.belay.server.console.SecretOffer
@import dev.belay.server.console.SettingsYaml
@import dev.belay.server.console.SourceUrl
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param Definition definition
@param SourceUrl url
@param boolean awaitsSecret
@param List<SecretOffer> offers
@param List<EventSummary> events
@param boolean isLastEventRecovered
@param Map<EventId, DeliveryState> states
@param List<Rejection> rejections
@param ReconciliationCard reconciliation
@param boolean supportsReconciliation
@param FormErrors errors = FormErrors.NONE
@param String since = ""
@param String errorMessage = null
!{String name = definition.key().name();}
!{var preset = ProviderChoices.findPreset(String.valueOf(definition.settings().get("provider")).strip()).orElse(null);}
!{List<String> destinationNames = SettingsYaml.toTextList(definition.settings().get("to"));}
!{EventSummary lastEvent = events.isEmpty() ? null : events.getFirst();}
!{Rejection lastRejection = rejections.stream().filter(rejection -> !SecretOffer.isOffer(rejection) && (lastEvent == null || rejection.at().isAfter(lastEvent.receivedAt()))).findFirst().orElse(null);}
@template.partials.page(layout = layout, errorMessage = reconciliation == null ? errorMessage : null, refreshSeconds = !errors.messages().isEmpty() || errorMessage != null ? 0 : lastEvent == null ? 1 : 5, title = name, subtitle = @`Source@if(preset != null) · ${preset.title()}@endif`, actions = @`
  <a class="button" href="${PageUrls.forRejections(name)}">Rejected requests</a>
  @template.console.partials.definitionActions(layout, definition)
`, body = @`
  @template.console.partials.formErrors(errors)
  @template.console.partials.loadError(definition)
  <div id="source-status" role="status">
    @if(awaitsSecret)
      <p class="callout info"><strong>@if(offers.isEmpty())Waiting for the handshake.@else The source has no secret yet.@endif</strong> @if(offers.isEmpty())Register the URL below with the provider, and the secret that it sends appears here.@endif Events are rejected until ${layout.can(Permission.MANAGE_DEFINITIONS) ? "you adopt" : "an admin adopts"} a secret.</p>
    @elseif(lastRejection != null)
      <p class="callout bad"><strong>A request was rejected: ${lastRejection.cause()}.</strong> ${DisplayFormat.toSentenceCase(DisplayFormat.formatText(lastRejection.detail()))}@if(definition.isManaged() && definition.updatedAt().isAfter(lastRejection.at())) The settings have changed since, so send another request.@endif</p>
    @elseif(lastEvent == null)
      <p class="callout info"><strong>Waiting for the first event.</strong> Enter the URL below at the provider, and send a test event. This page updates by itself.</p>
    @elseif(isLastEventRecovered)
      <p class="callout warn"><strong>The <a href="${PageUrls.forEvent(lastEvent.id())}">latest event</a> was recovered by reconciliation.</strong> Its webhook had not arrived, so check that the provider can reach the URL below.</p>
    @else
      <p class="callout good"><strong>${events.size() == 1 ? "The first event has arrived:" : "Events are arriving. The latest:"}</strong> <a href="${PageUrls.forEvent(lastEvent.id())}">${lastEvent.type() == null ? "(no type)" : DisplayFormat.formatText(lastEvent.type())}</a></p>
    @endif
  </div>
  @if(!offers.isEmpty() && layout.can(Permission.READ_SECRETS))@template.console.partials.secretOffers(layout, definition, offers)@endif
  <section class="card" id="url">
    <header><h2>Webhook URL</h2></header>
    <div class="padded stack">@template.console.partials.sourceUrl(url)</div>
  </section>
  @if(reconciliation != null)
    @template.console.partials.reconciliationCard(layout, reconciliation, since, errorMessage)
  @elseif(supportsReconciliation && layout.can(Permission.MANAGE_DEFINITIONS))
    <p class="muted small" id="reconciliation-hint">To recover the events whose webhook never arrived, add <code>reconcile</code> with an <code>api-key</code> and @if(preset != null && preset.name().equals("paypal"))a <code>client-id</code>@else an <code>endpoint</code>@endif @if(definition.isManaged())under <a href="${PageUrls.forDefinition(definition.key())}/edit">Other settings</a>@else to this source in the configuration file@endif.</p>
  @endif
  <div class="two-columns">
    <div class="stack">
      <section class="card" id="events">
        <header><h2>Latest events</h2><a href="${PageUrls.forEvents("source", name)}">See all</a></header>
        @if(events.isEmpty())
          <p class="padded muted">No event is stored.</p>
        @else
          <div class="scroll"><table>
            <thead><tr><th>Type</th><th>State</th><th class="number">Received</th></tr></thead>
            <tbody>
            @for(EventSummary event : events)
              <tr>
                <td><a class="primary-link truncate" href="${PageUrls.forEvent(event.id())}">${event.type() == null ? "(no type)" : DisplayFormat.formatText(event.type())}</a><span class="row-detail mono">${event.providerEventId() == null ? event.id().toString() : DisplayFormat.formatText(event.providerEventId())}</span></td>
                <td>@template.console.partials.eventState(event, states.get(event.id()))</td>
                <td class="number muted">@template.partials.relativeTime(event.receivedAt())</td>
              </tr>
            @endfor
            </tbody>
          </table></div>
          @if(!destinationNames.isEmpty() && events.stream().anyMatch(EventSummary::unrouted))
            <footer><span>Some events matched no destination.</span>@if(layout.can(Permission.OPERATE))<a href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, Map.of("source", name, "unrouted", "true"))}">Route them again…</a>@endif</footer>
          @endif
        @endif
      </section>
      @if(!rejections.isEmpty())
        <section class="card" id="rejections">
          <header><h2>Latest rejected requests</h2><a href="${PageUrls.forRejections(name)}">See all</a></header>
          <div class="scroll"><table>
            <thead><tr><th>Cause</th><th class="number">Time</th></tr></thead>
            <tbody>
            @for(Rejection rejection : rejections)
              <tr><td class="long-text">@template.console.partials.rejectionCause(rejection)</td><td class="number muted">@template.partials.relativeTime(rejection.at())</td></tr>
            @endfor
            </tbody>
          </table></div>
        </section>
      @endif
    </div>
    @template.console.partials.settingsCard(definition = definition, properties = @`
      <dt>Destinations</dt>
      <dd>
        @for(int index = 0; index < destinationNames.size(); index++)${index == 0 ? "" : ", "}<a href="${PageUrls.forDestination(destinationNames.get(index))}">${destinationNames.get(index)}</a>@endfor
        @if(destinationNames.isEmpty())None, so events are stored but not delivered.@endif
      </dd>
    `)
  </div>
`)
