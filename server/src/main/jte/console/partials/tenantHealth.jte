@import dev.belay.internal.store.tenant.TenantHealth
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.Severity
@param TenantHealth health
!{String total = DisplayFormat.formatCount(health.endpointCount(), "endpoint", "endpoints");}
@if(health.failingCount() > 0)
  @template.partials.badge(Severity.BAD, "failing")
  <span class="row-detail">${health.failingCount()} of ${total}, first failed @template.partials.relativeTime(health.failingSince())</span>
@elseif(health.autoDisabledCount() > 0)
  @template.partials.badge(Severity.BAD, "disabled by Belay")
  <span class="row-detail">${health.autoDisabledCount()} of ${total}</span>
@elseif(health.enabledCount() > 0)
  @template.partials.badge(Severity.GOOD, "healthy")
@else
  @template.partials.badge(severity = Severity.PLAIN, text = health.endpointCount() == 0 ? "no endpoints" : "disabled")
@endif
