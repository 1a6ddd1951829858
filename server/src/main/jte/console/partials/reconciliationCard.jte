@import dev.belay.model.operations.ReconciliationStatus
@import dev.belay.server.console.ReconciliationCard
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.time.Instant
@param PageLayout layout
@param ReconciliationCard card
@param String since
@param String errorMessage
!{ReconciliationStatus status = card.status();}
<section class="card" id="reconciliation">
  <header><h2>Reconciliation</h2><a href="${PageUrls.forRecoveredEvents(card.sourceName())}">Recovered events</a></header>
  @if(status.error() != null || status.outstanding() > 0)
    <div class="card-callouts stack tight">@template.console.partials.reconciliationWarnings(status, null)</div>
  @endif
  <div class="two-columns no-gap">
    <dl class="properties wide-labels">
      @if(status.verifiedUntil() == null)
        <dt>Verified</dt><dd><strong>Nothing is verified yet.</strong> ${card.describeUnverifiedCause()}</dd>
      @else
        <dt>Verified complete up to</dt><dd><strong>@template.partials.absoluteTime(status.verifiedUntil())</strong> <span class="muted">@template.partials.relativeTime(status.verifiedUntil())</span></dd>
        <dt>Verified since</dt><dd>@template.partials.absoluteTime(status.verifiedSince())</dd>
      @endif
      <dt>Last run</dt><dd>@template.partials.relativeTime(status.lastRunAt())</dd>
      <dt>Next run</dt>
      <dd>
        @if(card.runningActionId() != null)<a href="${PageUrls.forAction(card.runningActionId())}">Action ${card.runningActionId()} is running</a>
        @elseif(status.nextRunAt() == null)A run is in progress
        @elseif(status.nextRunAt().isBefore(Instant.now()))Due now
        @else@template.partials.relativeTime(status.nextRunAt())@endif
      </dd>
      <dt>Missed</dt><dd>${DisplayFormat.formatCount(status.missed())}@if(status.lastMissedAt() != null) <span class="muted">(${DisplayFormat.formatCount(status.lastMissedCount())} found @template.partials.relativeTime(status.lastMissedAt()))</span>@endif</dd>
      <dt>Recovered</dt><dd>${DisplayFormat.formatCount(status.recovered())}@if(status.recovered() > status.missed()) <span class="muted">(includes events from before reconciliation was enabled)</span>@endif</dd>
      <dt>Outstanding</dt><dd>${DisplayFormat.formatCount(status.outstanding())}</dd>
    </dl>
    @if(layout.can(Permission.OPERATE))
      @template.partials.form(layout = layout, action = PageUrls.forSource(card.sourceName()) + "/reconcile", cssClasses = "padded stack", body = @`
        @if(errorMessage != null)<p class="callout bad" id="reconcile-error" role="alert"><strong>Nothing was started.</strong> ${DisplayFormat.formatText(errorMessage)}@if(card.runningActionId() != null) <a href="${PageUrls.forAction(card.runningActionId())}">See the running action</a>.@endif</p>@endif
        <label>Since<input name="since" value="${since}" placeholder="2d, or a date" autofocus="${errorMessage != null}" autocomplete="off" spellcheck="false" autocapitalize="off"><small>Leave it empty to start where the next scheduled run would. A dry run only counts the missing events. Reconcile also recovers and delivers them.</small></label>
        <%-- Enter submits the first button, so that is the one that changes nothing. --%>
        <div class="row"><button name="dry_run" value="true">Dry run</button><button class="primary">Reconcile</button></div>
      `)
    @endif
  </div>
</section>
