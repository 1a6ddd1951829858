@import dev.belay.internal.access.AuditAction
@import dev.belay.internal.access.AuditEntry
@import dev.belay.model.Page
@import dev.belay.server.console.AuditTargetLinks
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import java.util.Map
@param PageLayout layout
@param Map<String, String> filters
@param Page<AuditEntry> page = null
@param String errorMessage = null
@template.partials.page(layout = layout, title = "Audit log", errorMessage = errorMessage, subtitle = @`Who made each change, and who read a body, a secret, an export or a backup.`, body = @`
  <form class="card padded stack tight" action="/console/audit-log" role="search">
    <div class="fields">
      <label>Actor<input type="search" name="actor" value="${filters.get("actor")}" placeholder="Name or ID" spellcheck="false" autocapitalize="off"></label>
      <label>Action<input name="action" value="${filters.get("action")}" placeholder="replay" list="audit-actions" spellcheck="false" autocapitalize="off" autocomplete="off"></label>
      <label>Target<input name="target" value="${filters.get("target")}" placeholder="Name or ID" spellcheck="false" autocapitalize="off"></label>
      <label>Since<input name="since" value="${filters.get("since")}" placeholder="7d, or a date" spellcheck="false" autocapitalize="off"></label>
      <label>Until<input name="until" value="${filters.get("until")}" placeholder="2h, or a date" spellcheck="false" autocapitalize="off"></label>
    </div>
    <div class="row space-between">
      <span class="muted small">Text matches any part of a value. Dates are in UTC.</span>
      <div class="row"><button class="primary">Search</button>@if(!filters.isEmpty())<a class="button" href="/console/audit-log">Clear</a>@endif</div>
    </div>
    <datalist id="audit-actions">@for(AuditAction action : AuditAction.values())<option value="${action.toString()}"></option>@endfor</datalist>
  </form>
  @if(page != null)
    <section class="card">
      @if(page.data().isEmpty())
        @template.partials.emptyList(layout = layout, icon = "audit-log", title = filters.isEmpty() ? "No entries yet" : "No entry matches", description = @`@if(filters.isEmpty())Changes and reads of payloads appear here.@else Remove a filter, or <a href="/console/audit-log">clear all filters</a>.@endif`)
      @else
        <div class="scroll"><table class="list-table audit-log">
          <thead><tr><th>Time</th><th>Actor</th><th>Action</th><th>Target</th></tr></thead>
          <tbody>
          @for(AuditEntry entry : page.data())
            !{String targetUrl = AuditTargetLinks.findUrl(entry, layout);}
            <tr>
              <td class="cell-result muted">@template.partials.absoluteTime(entry.at())</td>
              <td class="cell-key"><a href="${UrlEncoding.buildUrl("/console/audit-log", Map.of("actor", entry.actorId() == null ? entry.actor() : entry.actorId()))}" title="Show this actor’s entries">${DisplayFormat.formatText(entry.actor())}</a>@if(entry.peer() != null)<span class="row-detail mono">${DisplayFormat.formatText(entry.peer())}</span>@endif</td>
              <td class="cell-type no-wrap"><strong>${entry.action()}</strong></td>
              <td class="cell-id long-text">
                @if(targetUrl == null)<span class="mono">${DisplayFormat.formatText(entry.target())}</span>@else<a class="mono" href="${targetUrl}">${DisplayFormat.formatText(entry.target())}</a>@endif
                @if(entry.detail() != null)<span class="row-detail">${DisplayFormat.formatText(entry.detail())}</span>@endif
              </td>
            </tr>
          @endfor
          </tbody>
        </table></div>
        @template.partials.nextPageLink("/console/audit-log", filters, page.next())
      @endif
    </section>
  @endif
`)
