@import dev.belay.model.EventId
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@import java.util.Set
@param List<DeliverySummary> deliveries
@param Set<EventId> erasedEventIds
<div class="scroll"><table class="list-table deliveries">
  <thead><tr><th>Type</th><th>State</th><th>Event</th><th>Destination</th><th>Ordering key</th><th class="number">Attempts</th><th>Result</th><th class="number">Updated <span class="time-zone">(<span data-time-zone>UTC</span>)</span></th></tr></thead>
  <tbody>
  @for(DeliverySummary delivery : deliveries)
    !{boolean hasResult = delivery.deadLetterReason() != null || delivery.nextAttemptAt() != null || delivery.outcome() != null;}
    <tr data-key="${delivery.id().toString()}">
      <td class="cell-type"><a class="primary-link truncate" href="${PageUrls.forEvent(delivery.eventId())}">${delivery.type() == null ? "(no type)" : DisplayFormat.formatText(delivery.type())}</a></td>
      <td class="cell-state">@template.partials.badge(Severity.of(delivery.state()), delivery.state().toString())@if(erasedEventIds.contains(delivery.eventId()))<span class="erased-mark">Erased</span>@endif</td>
      <td class="cell-id mono"><span class="truncate" title="${delivery.eventId().toString()}">${delivery.eventId().toString()}</span></td>
      <td class="cell-origin"><span class="truncate">${DisplayFormat.formatDestination(delivery.destination())}</span></td>
      <td class="cell-key mono${delivery.key() == null ? " is-empty muted" : ""}"><span class="truncate" title="${delivery.key() == null ? null : DisplayFormat.formatText(delivery.key())}">${DisplayFormat.formatText(delivery.key())}</span></td>
      <td class="cell-attempts number">${delivery.attempts()}</td>
      <td class="cell-result muted${hasResult ? "" : " is-empty"}"><span class="truncate">@template.console.partials.deliveryResult(delivery)</span></td>
      <td class="cell-time number muted">@template.partials.listTime(delivery.updatedAt())</td>
    </tr>
  @endfor
  </tbody>
</table></div>
