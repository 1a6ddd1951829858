@import dev.belay.model.EventId
@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.EventSummary
@import java.util.List
@import java.util.Map
@param List<EventSummary> events
@param Map<EventId, DeliveryState> states
<div class="scroll"><table class="list-table events">
  <thead><tr><th>Type</th><th>State</th><th>ID</th><th>Source</th><th>Ordering key</th><th class="number">Received <span class="time-zone">(<span data-time-zone>UTC</span>)</span></th></tr></thead>
  <tbody>
  @for(EventSummary event : events)
    @template.console.partials.eventRow(event, states.get(event.id()))
  @endfor
  </tbody>
</table></div>
