@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.EventSummary
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageUrls
@param EventSummary event
@param DeliveryState state
!{String displayedId = DisplayFormat.formatText(event.providerEventId() == null ? event.id().toString() : event.providerEventId());}
<tr data-key="${event.id().toString()}">
  <td class="cell-type"><a class="primary-link truncate" href="${PageUrls.forEvent(event.id())}">${event.type() == null ? "(no type)" : DisplayFormat.formatText(event.type())}</a></td>
  <td class="cell-state">
    @template.console.partials.eventState(event, state)
    @if(event.repeats() > 0)<span class="muted small" title="Received ${event.repeats() + 1} times">×${event.repeats() + 1}</span>@endif
  </td>
  <td class="cell-id mono"><span class="truncate" title="${displayedId}">${displayedId}</span></td>
  <td class="cell-origin"><span class="truncate">${DisplayFormat.formatText(event.source())}</span></td>
  <td class="cell-key mono${event.key() == null ? " is-empty muted" : ""}"><span class="truncate" title="${event.key() == null ? null : DisplayFormat.formatText(event.key())}">${DisplayFormat.formatText(event.key())}</span></td>
  <td class="cell-time number muted">@template.partials.listTime(event.receivedAt())</td>
</tr>
