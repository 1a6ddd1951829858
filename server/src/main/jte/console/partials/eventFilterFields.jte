@import dev.belay.internal.config.DefinitionKind
@import dev.belay.model.operations.SearchFilter
@import dev.belay.server.console.ListFilters
@import dev.belay.server.console.NameSuggestions
@import dev.belay.server.http.Permission
@import dev.belay.server.web.PageLayout
@import java.util.List
@param PageLayout layout
@param ListFilters filters
@param NameSuggestions suggestions
@param boolean isDeliveryList
@param boolean isRejectedInput
!{var values = filters.toFieldValues();}
!{var visibleNames = List.of("contains", "source", "type", "key", "provider_event_id", "tenant", "event_id", "since", "until");}
!{var deliveryNames = isDeliveryList ? List.of("state", "destination", "outcome", "cause") : List.<String>of();}
<input type="hidden" name="time_zone" value="UTC">
@for(String name : SearchFilter.NAMES)
  @if(values.containsKey(name))
    @if(filters.values().containsKey(name) && !isRejectedInput)<input type="hidden" name="original_${name}" value="${values.get(name)}">@endif
    @if(!visibleNames.contains(name) && !deliveryNames.contains(name))<input type="hidden" name="${name}" value="${values.get(name)}">@endif
  @endif
@endfor
<details open="${isRejectedInput}">
  <summary>${layout.can(Permission.READ_PAYLOADS) ? "Filters and body search" : "Filters"}</summary>
  <div class="filter-fields">
    @if(layout.can(Permission.READ_PAYLOADS))@template.console.partials.filterField(values, "contains", "An email address or any other text", "full-width")@endif
    <div class="field"><label for="filter-source">Source</label>@template.console.partials.filterNameInput(values, suggestions, DefinitionKind.SOURCE)</div>
    @template.console.partials.filterField(values, "type", "invoice.*")
    @template.console.partials.filterField(values, "key")
    @template.console.partials.filterField(values, "tenant")
    @template.console.partials.filterField(values, "provider_event_id")
    @template.console.partials.filterField(values, "event_id")
    @template.console.partials.filterTimeField(values, "since", "2h, or 2027-01-06 13:30", isRejectedInput)
    @template.console.partials.filterTimeField(values, "until", "A date or a time", isRejectedInput)
    @if(isDeliveryList)
      @template.console.partials.filterField(values, "outcome")
      @template.console.partials.filterField(values, "cause")
    @endif
    <div class="filter-footer">
      <p id="filter-hint" class="muted small">End an ID or a key with <code>*</code> to match its start. Times are in <span data-time-zone>UTC</span>.</p>
      <button class="primary">Apply filters</button>
    </div>
  </div>
</details>
<script src="${layout.webApp().getAssetPath("filters.js")}" type="module"></script>
