@import dev.belay.model.operations.BulkAction
@import dev.belay.model.operations.DeadLetterGroup
@import dev.belay.model.operations.SearchFilter
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param List<DeadLetterGroup> groups
@template.partials.page(layout = layout, refreshSeconds = 5, title = "Dead letters", subtitle = @`Deliveries that failed permanently, grouped by cause. Belay stores them until you replay or discard them.`, actions = @`
  @if(!groups.isEmpty())
    <a class="button" href="/console/deliveries?state=dead">List all</a>
    @if(layout.can(Permission.OPERATE))<a class="button primary" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, Map.of())}">Replay all…</a>@endif
  @endif
`, body = @`
  <section class="card">
    @if(groups.isEmpty())
      @template.partials.emptyState(layout = layout, icon = "dead-letters", title = "No dead letters", description = @`A delivery becomes a dead letter when its retries are exhausted, or its receiver rejects it permanently. For deliveries that will be retried, see the <a href="/console/deliveries?state=pending">pending deliveries</a>.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Cause</th><th class="number">Count</th><th class="hide-on-mobile">First</th><th class="hide-on-mobile">Latest</th>@if(layout.can(Permission.OPERATE))<th><span class="visually-hidden">Actions</span></th>@endif</tr></thead>
        <tbody>
        @for(DeadLetterGroup group : groups)
          <tr>
            <td class="long-text"><a class="primary-link" href="${PageUrls.forDeliveries(group.toFilter())}">${DisplayFormat.toSentenceCase(DisplayFormat.formatText(group.cause()))}</a><p class="muted">${group.destination().equals(SearchFilter.TENANTS) ? "Tenants’ endpoints" : DisplayFormat.formatText(group.destination())}</p></td>
            <td class="number"><strong class="severity-text bad">${DisplayFormat.formatCount(group.count())}</strong></td>
            <td class="hide-on-mobile muted">@template.partials.relativeTime(group.firstAt())</td>
            <td class="hide-on-mobile muted">@template.partials.relativeTime(group.lastAt())</td>
            @if(layout.can(Permission.OPERATE))<td><div class="row end">
              <a class="button danger" href="${PageUrls.forBulkAction(BulkAction.Kind.DISCARD, group.toFilter())}">Discard…</a>
              <a class="button" href="${PageUrls.forBulkAction(BulkAction.Kind.REPLAY, group.toFilter())}">Replay…</a>
            </div></td>@endif
          </tr>
        @endfor
        </tbody>
      </table></div>
      @if(groups.size() == DeadLetterGroup.MAX_LISTED)<footer>These are the ${DeadLetterGroup.MAX_LISTED} most frequent causes.</footer>@endif
    @endif
  </section>
`)
