@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.EndpointAttempt
@import dev.belay.model.sending.EndpointHealth
@import dev.belay.model.sending.EndpointStats
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import gg.jte.Content
@param Endpoint endpoint
@param EndpointHealth health
@param Content actions
!{EndpointStats stats = health.recentStats();}
!{EndpointAttempt failure = health.lastFailure();}
<section class="card" id="health">
  <header>
    <h2>Health</h2>
    @if(endpoint.settings().disabled())@template.partials.badge(severity = endpoint.disabledReason() == null ? Severity.PLAIN : Severity.BAD, text = "disabled")
    @elseif(health.failingSince() != null)@template.partials.badge(Severity.BAD, "failing")
    @elseif(stats.successCount() > 0)@template.partials.badge(Severity.GOOD, "healthy")
    @else@template.partials.badge(Severity.PLAIN, "no recent delivery")@endif
  </header>
  <div class="padded stack tight">
    <dl class="health-counts">
      <div><dt>Delivered</dt><dd class="severity-text ${Severity.GOOD.orPlainIfZero(stats.successCount()).toString()}">${DisplayFormat.formatCount(stats.successCount())}</dd></div>
      <div><dt>Pending</dt><dd class="severity-text ${Severity.INFO.orPlainIfZero(stats.pendingCount()).toString()}">${DisplayFormat.formatCount(stats.pendingCount())}</dd></div>
      <div><dt>Retrying</dt><dd class="severity-text ${Severity.WARN.orPlainIfZero(stats.sendingCount()).toString()}">${DisplayFormat.formatCount(stats.sendingCount())}</dd></div>
      <div><dt>Failed</dt><dd class="severity-text ${Severity.BAD.orPlainIfZero(stats.failCount()).toString()}">${DisplayFormat.formatCount(stats.failCount())}</dd></div>
    </dl>
    <p class="muted small">Among your account’s latest ${DisplayFormat.formatCount(EndpointHealth.SAMPLE_SIZE)} messages.</p>
    @if(failure != null)<p class="wrap">Last error: <a href="${PageUrls.forMessage(failure.messageId())}">${failure.statusCode() != 0 ? "HTTP " + failure.statusCode() : failure.response().isEmpty() ? "no response" : DisplayFormat.formatText(failure.response())}</a>, @template.partials.relativeTime(failure.timestamp())</p>@endif
  </div>
  ${actions}
</section>
