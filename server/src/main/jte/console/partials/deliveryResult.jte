@import dev.belay.model.operations.DeliveryState
@import dev.belay.model.operations.DeliverySummary
@import dev.belay.server.web.DisplayFormat
@param DeliverySummary delivery
@if(delivery.state() == DeliveryState.DEAD)
  ${DisplayFormat.toSentenceCase(DisplayFormat.formatText(delivery.deadLetterReason()))}
@elseif(delivery.nextAttemptAt() != null)
  Due @template.partials.relativeTime(delivery.nextAttemptAt())
@else
  ${DisplayFormat.formatText(delivery.outcome())}
@endif
