@import dev.belay.model.Page
@import dev.belay.model.operations.Rejection
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.Map
@param PageLayout layout
@param Map<String, String> filters
@param Page<Rejection> page
!{String sourceName = filters.get("source");}
@template.partials.page(layout = layout, title = "Rejected requests", subtitle = @`Webhook requests @if(sourceName != null)to <a href="${PageUrls.forSource(sourceName)}">${DisplayFormat.formatText(sourceName)}</a> @endif that Belay rejected and did not store. Only the most recent are listed for each source.`, actions = @`
  @if(sourceName != null)<a class="button" href="/console/refused">Show all sources</a>@endif
`, body = @`
  <section class="card">
    @if(page.data().isEmpty())
      @template.partials.emptyList(layout = layout, icon = "rejected", title = "No rejected requests", description = @`A request with an invalid signature, a stale timestamp or an unknown path appears here, with the fix. If a request is also missing from the <a href="/console/events">events</a>, it never reached Belay: check the webhook URL and your proxy.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Cause</th><th>Source</th><th class="hide-on-mobile">Client address</th><th class="number hide-on-mobile">Time</th></tr></thead>
        <tbody>
        @for(Rejection rejection : page.data())
          <tr>
            <td class="long-text">@template.console.partials.rejectionCause(rejection)</td>
            <td>@if(rejection.source() == null)<span class="muted">–</span>@else<a class="truncate" href="${UrlEncoding.buildUrl("/console/refused", Map.of("source", rejection.source()))}">${DisplayFormat.formatText(rejection.source())}</a>@endif<span class="mobile-only muted small">@template.partials.relativeTime(rejection.at())</span></td>
            <td class="hide-on-mobile mono muted">${DisplayFormat.formatText(rejection.peer())}</td>
            <td class="number hide-on-mobile muted">@template.partials.relativeTime(rejection.at())</td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      @template.partials.nextPageLink("/console/refused", filters, page.next())
    @endif
  </section>
`)
