@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeliveryState
@import dev.belay.server.console.BulkActionBadge
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@param BulkAction action
!{BulkActionBadge badge = BulkActionBadge.of(action);}
!{BulkAction.Phase phase = action.phase();}
@if(badge == BulkActionBadge.RUNNING && (phase == BulkAction.Phase.SELECTING || phase == BulkAction.Phase.PURGING))
  <progress value="${action.phasePercent()}" max="100" aria-label="Progress"></progress>
@elseif(badge == BulkActionBadge.RUNNING)
  <progress value="${action.done()}" max="${action.count()}" aria-label="Progress"></progress>
@else
  @template.partials.badge(badge.severity, badge.label)
@endif
@if(phase == BulkAction.Phase.SELECTING)
<span class="muted small">Selecting: ${DisplayFormat.formatCount(action.count(), "match", "matches")} so far</span>
@else
<span class="muted small">${DisplayFormat.formatCount(action.done())} of ${DisplayFormat.formatCount(action.count())} ${action.kind() == BulkAction.Kind.REPLAY ? "queued" : action.kind() == BulkAction.Kind.ERASE ? "erased" : "discarded"}@if(action.restored() > 0), ${DisplayFormat.formatCount(action.restored())} restored@endif</span>
@endif
@if(phase != null && phase != BulkAction.Phase.SELECTING && phase != BulkAction.Phase.ERASING)<p class="muted small">Removing the database’s other copies</p>@endif
@if(action.error() != null)<p class="muted small wrap">${DisplayFormat.formatText(action.error())}</p>@endif
@if(action.stale() > 0)<p class="muted small">${DisplayFormat.formatCount(action.stale())} stale${action.ignoreOrder() ? ", with order ignored" : ""}</p>@endif
@if(action.alreadyApplied() > 0)<p class="muted small">${DisplayFormat.formatCount(action.alreadyApplied())} already applied${action.rerun() ? ", and rerun" : ", so not rerun"}</p>@endif
@if(!action.deliveries().isEmpty())
  <div class="row small">
    @for(DeliveryState deliveryState : List.of(DeliveryState.DELIVERED, DeliveryState.PENDING, DeliveryState.HELD, DeliveryState.DEAD, DeliveryState.SKIPPED, DeliveryState.DISCARDED))
      @if(action.countDeliveries(deliveryState) > 0 || List.of(DeliveryState.DELIVERED, DeliveryState.PENDING, DeliveryState.DEAD).contains(deliveryState))
        <a href="${PageUrls.forDeliveries(Map.of("action_id", String.valueOf(action.id()), "state", deliveryState.toString()))}">${DisplayFormat.formatCount(action.countDeliveries(deliveryState))} ${deliveryState == DeliveryState.DEAD ? "failed" : deliveryState.toString()}</a>
      @endif
    @endfor
  </div>
@endif
