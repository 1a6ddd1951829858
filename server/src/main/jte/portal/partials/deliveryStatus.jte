@import dev.belay.model.sending.EndpointDelivery
@import dev.belay.server.portal.MessageState
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@param EndpointDelivery delivery
@param String failureReason
!{MessageState state = MessageState.of(delivery.status());}
@if(delivery.heldBy() != null)
  @template.partials.badge(Severity.WARN, "held")
  <p class="muted small">Waits for <a href="${PageUrls.forMessage(delivery.heldBy())}">a failed message</a> with the same ordering key</p>
@else
  @template.partials.badge(state.getSeverity(), state.getExternalName())
  @if(failureReason != null)<p class="row-detail failure-reason">${DisplayFormat.toSentenceCase(DisplayFormat.formatText(failureReason))}</p>@endif
  @if(delivery.holdsKey())<p class="muted small">Blocks later messages with its ordering key</p>@endif
@endif
