@import dev.belay.model.Page
@import dev.belay.model.operations.BulkAction
@import dev.belay.server.http.BulkActionPermissions
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.Map
@param PageLayout layout
@param Page<BulkAction> page
@template.partials.page(layout = layout, refreshSeconds = page.data().stream().anyMatch(action -> action.canBeCancelled() || action.finishedAt() == null) ? 1 : 5, title = "Actions", subtitle = @`Replays, discards, erasures and manual reconciliations. Each runs until it finishes or is cancelled, even across a restart.`, body = @`
  <section class="card">
    @if(page.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "actions", title = "No actions yet", description = @`Start a replay or a discard from the <a href="/console/dead">dead letters</a>, or from a search of <a href="/console/deliveries">deliveries</a>. Start a reconciliation from a <a href="/console/sources">source</a>’s page.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Action</th><th>Progress</th><th class="hide-on-mobile">Rate</th><th class="hide-on-mobile number">Started</th></tr></thead>
        <tbody>
        @for(BulkAction action : page.data())
          <tr data-key="${action.id()}">
            <td class="long-text">
              @if(action.reconciliation() != null)
                <a href="${PageUrls.forAction(action.id())}"><strong>${action.reconciliation().dryRun() ? "Dry run: reconcile" : "Reconcile"} ${action.reconciliation().source()}</strong></a>
                <p class="muted small">@template.partials.absoluteTime(action.reconciliation().since()) to @template.partials.absoluteTime(action.reconciliation().until())</p>
              @else
                <strong>${DisplayFormat.toSentenceCase(action.kind().toString())}${action.to() == null ? "" : " to " + action.to()}:</strong> ${DisplayFormat.formatText(action.reason())}
                @if(action.filter().isEmpty())<p class="muted small">${action.to() == null && action.kind() != BulkAction.Kind.ERASE ? "All dead letters" : "All stored events"}</p>@else@template.console.partials.filterList(action.filter())@endif
              @endif
              @if(action.startedBy() != null)<p class="muted small wrap">Started by ${DisplayFormat.formatText(action.startedBy())}</p>@endif
            </td>
            <td>
              <div class="row space-between">
                <div>
                  @if(action.reconciliation() != null)
                    @template.console.partials.reconciliationProgress(action)
                    <p class="muted small">${DisplayFormat.formatCount(action.reconciliation().listed())} listed, <span class="no-wrap">${DisplayFormat.formatCount(action.count())} missing</span>@if(!action.reconciliation().dryRun()), <span class="no-wrap">${DisplayFormat.formatCount(action.done())} recovered</span>@endif</p>
                    @if(action.reconciliation().error() != null && action.cancelledAt() == null)<p class="muted small wrap hide-on-mobile">${DisplayFormat.formatText(action.reconciliation().error())}</p>@endif
                  @else
                    @template.console.partials.actionProgress(action)
                  @endif
                </div>
                @if(action.canBeCancelled() && layout.can(BulkActionPermissions.getRequiredPermission(action.kind())))@template.partials.form(layout = layout, action = "/console/actions/" + action.id() + "/cancel", body = @`<button class="danger">Cancel</button>`)@endif
              </div>
            </td>
            <td class="hide-on-mobile muted">${action.rate() == null ? "–" : action.rate().toString()}</td>
            <td class="hide-on-mobile number muted">@template.partials.relativeTime(action.createdAt())</td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      @template.partials.nextPageLink("/console/actions", Map.of(), page.next())
    @endif
  </section>
`)
