@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.EventSummary
@import dev.belay.server.web.Severity
@param EventSummary event
@param DeliveryState state
<%-- state is null if the event has no delivery. --%>
<span data-delivery-state>@if(state != null)@template.partials.badge(Severity.of(state), state.toString())@elseif(event.erasedAt() == null)@template.partials.badge(severity = Severity.WARN, text = event.conflictOf() == null ? "unrouted" : "conflict")@endif</span>
@if(event.erasedAt() != null)<span class="erased-mark">Erased</span>@endif
