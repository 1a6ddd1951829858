@import dev.belay.internal.config.DefinitionKind
@import dev.belay.model.EventId
@import dev.belay.model.Page
@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.model.operations.MatchCount
@import dev.belay.server.console.ListFilters
@import dev.belay.server.console.NameSuggestions
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.Set
@param PageLayout layout
@param ListFilters filters
@param NameSuggestions suggestions
@param Page<DeliverySummary> page = null
@param MatchCount total = null
@param Set<EventId> erasedEventIds = null
@param String errorMessage = null
!{DeliveryState selectedState = DeliveryState.parse(filters.values().getOrDefault("state", "")).orElse(null);}
@template.partials.page(layout = layout, title = "Deliveries", errorMessage = errorMessage, subtitle = @`A delivery is one event for one destination.@if(layout.can(Permission.OPERATE)) Filter by state to replay or discard the matching deliveries.@endif`, actions = @`
  <a class="button" href="/console/deliveries/missing-outcomes">Missing outcomes</a>
`, body = @`
  <div class="card padded filter-card" role="search">
    @template.partials.form(layout = layout, action = "/console/deliveries", body = @`
      <div class="search">
        <select name="state" aria-label="State">
          <option value="">Any state</option>
          @for(DeliveryState state : DeliveryState.values())
            <option value="${state.toString()}" selected="${state == selectedState}">${DisplayFormat.toSentenceCase(state.toString())}</option>
          @endfor
        </select>
        @template.console.partials.filterNameInput(filters.values(), suggestions, DefinitionKind.DESTINATION, "Destination")
        <button class="primary">Search</button>
      </div>
      @template.console.partials.eventFilterFields(layout = layout, filters = filters, suggestions = suggestions, isDeliveryList = true, isRejectedInput = errorMessage != null)
    `)
    @if(errorMessage == null)@template.console.partials.filterChips(filters, "/console/deliveries")@endif
  </div>
  @if(page != null)
    @template.console.partials.listResults(layout = layout, filters = filters, path = "/console/deliveries", page = page, total = total, singular = "delivery", plural = "deliveries", actions = @`
      @if(layout.can(Permission.OPERATE) && selectedState != null)
        @if(selectedState.isOpen())<a class="button danger" href="${PageUrls.forBulkAction(BulkAction.Kind.DISCARD, filters.linkValues())}">Discard these…</a>@endif
        @if(selectedState == DeliveryState.DEAD || !selectedState.isOpen())<a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, filters.linkValues())}">Replay these…</a>@endif
      @endif
    `, table = @`@template.console.partials.deliveryTable(page.data(), erasedEventIds)`, emptyState = @`
      @if(filters.values().isEmpty())
        @template.partials.emptyList(layout = layout, icon = "deliveries", title = "No deliveries yet", description = @`Each event has one delivery for each destination in its source’s <code>to</code> setting. Send a test event with <code>belay send SOURCE</code>.`)
      @else
        @template.partials.emptyList(layout = layout, icon = "deliveries", title = "No delivery matches", description = @`Remove a filter, or <a href="/console/deliveries">clear all filters</a>.`)
      @endif
    `)
  @endif
`)
