@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.ReconcileProgress
@import dev.belay.server.console.SummaryCard
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@param PageLayout layout
@param BulkAction action
!{ReconcileProgress progress = action.reconciliation();}
!{String source = progress.source();}
!{boolean isRunning = action.canBeCancelled();}
!{boolean isPeriodEmpty = !progress.since().isBefore(progress.until());}
@template.partials.page(layout = layout, refreshSeconds = action.finishedAt() == null ? 1 : 0, title = (progress.dryRun() ? "Dry run: reconcile " : "Reconcile ") + source, subtitle = @`Action ${action.id()} ${progress.dryRun() ? "counts the provider’s events that are not stored, and recovers none." : "recovers the provider’s events that are not stored."}`, actions = @`
  @if(isRunning && layout.can(Permission.OPERATE))@template.partials.form(layout = layout, action = PageUrls.forAction(action.id()) + "/cancel", body = @`<button class="danger">Cancel</button>`)@endif
`, body = @`
  @if(progress.error() != null && action.cancelledAt() == null)
    <p class="callout ${isRunning ? "warn" : "bad"}" id="action-error" role="status"><strong>${isRunning ? "The action is waiting, and continues automatically." : progress.listingFinished() && action.done() < action.count() && !progress.dryRun() ? "Some events were not recovered." : "The action failed."}</strong> ${DisplayFormat.formatText(progress.error())}</p>
  @endif
  @if(progress.notice() != null)<p class="callout info" id="action-notice">${DisplayFormat.formatText(progress.notice())}</p>@endif
  @template.partials.summaryCards(List.of(
    new SummaryCard("Listed", DisplayFormat.formatCount(progress.listed()), progress.listingFinished() ? "By the provider, in the period" : isRunning ? "So far" : "The listing is incomplete", Severity.PLAIN),
    new SummaryCard("Missing", DisplayFormat.formatCount(action.count()), progress.listingFinished() ? "Listed, but not stored" : isRunning ? "So far" : "More may be missing", Severity.WARN.orPlainIfZero(action.count() - action.done())),
    new SummaryCard("Recovered", DisplayFormat.formatCount(action.done()), progress.dryRun() ? "A dry run recovers none" : "Now stored", Severity.GOOD.orPlainIfZero(action.done())),
    new SummaryCard("Resent", DisplayFormat.formatCount(progress.resent()), "Requested from the provider", Severity.PLAIN)))
  <div class="two-columns">
    <section class="card" id="action-details">
      <header><h2>Details</h2>@template.console.partials.reconciliationProgress(action)</header>
      <dl class="properties">
        <dt>Source</dt><dd><a href="${PageUrls.forSource(source)}">${source}</a></dd>
        <dt>Period</dt><dd>@template.partials.absoluteTime(progress.since()) to @template.partials.absoluteTime(progress.until())</dd>
        <dt>Started</dt><dd>@template.partials.absoluteTime(action.createdAt())</dd>
        @if(action.finishedAt() != null)<dt>Duration</dt><dd>${DisplayFormat.formatDurationMillis(Math.max(0, action.finishedAt().toEpochMilli() - action.createdAt().toEpochMilli()))}</dd>@endif
      </dl>
      @if(progress.dryRun() && action.finishedAt() != null && action.cancelledAt() == null && progress.listingFinished() && !isPeriodEmpty && layout.can(Permission.OPERATE))
        @template.partials.form(layout = layout, action = PageUrls.forSource(source) + "/reconcile", cssClasses = "divided padded stack tight", body = @`
          <input type="hidden" name="since" value="${progress.since().toString()}">
          <div class="row"><button class="primary">Reconcile this period</button></div>
          <p class="muted small">Recovers and delivers the missing events. It starts at the same time as this dry run’s period, and also covers the time that has passed since.</p>
        `)
      @endif
    </section>
    @if(!progress.sample().isEmpty())
      <section class="card" id="missing-events">
        <header><h2>Missing events@if(action.count() > progress.sample().size()) <span class="muted small">The first ${progress.sample().size()} found</span>@endif</h2>@if(action.done() > 0)<a href="${PageUrls.forRecoveredEvents(source)}">Recovered events</a>@endif</header>
        <div class="scroll"><table>
          <thead><tr><th>Provider event ID and type</th><th class="number">Occurred</th></tr></thead>
          <tbody>
          @for(ReconcileProgress.MissingEvent event : progress.sample())
            <tr>
              <td class="long-text"><a class="primary-link mono" href="${PageUrls.forProviderEvent(source, event.providerEventId())}">${DisplayFormat.formatText(event.providerEventId())}</a> <p class="muted small">${DisplayFormat.formatText(event.type())}</p></td>
              <td class="number muted">@template.partials.relativeTime(event.occurredAt())</td>
            </tr>
          @endfor
          </tbody>
        </table></div>
      </section>
    @endif
  </div>
`)
