@import dev.belay.internal.config.DefinitionKind
@import dev.belay.model.Page
@import dev.belay.server.console.SettingsYaml
@import dev.belay.server.console.SourceRow
@import dev.belay.server.http.Permission
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.Map
@param PageLayout layout
@param String prefix
@param String destinationName
@param int sourceCount
@param Page<SourceRow> page
!{Map<String, String> query = destinationName == null ? Map.of("q", prefix) : Map.of("q", prefix, "destination", destinationName);}
!{boolean isEmpty = page.data().isEmpty() && sourceCount == 0;}
@template.partials.page(layout = layout, title = "Sources", subtitle = @`@if(destinationName != null)The sources that route events to ${DisplayFormat.formatText(destinationName)}.@else Each receives one provider’s webhooks at its own URL.@endif`, actions = @`
  @if(destinationName != null)<a class="button" href="/console/sources">Show all sources</a>@endif
  @if(layout.can(Permission.MANAGE_DEFINITIONS))<a class="button primary" href="${PageUrls.forNewDefinition(DefinitionKind.SOURCE)}">Add a source</a>@endif
`, body = @`
  @if(!isEmpty)
    <form class="card padded search" action="/console/sources" role="search">
      <input type="search" name="q" value="${prefix}" aria-label="Search" placeholder="The start of a name" spellcheck="false" autocapitalize="off">
      @if(destinationName != null)<input type="hidden" name="destination" value="${destinationName}">@endif
      <button class="primary">Search</button>
    </form>
  @endif
  <section class="card">
    @if(isEmpty)
      @template.console.partials.noSources(layout)
    @elseif(page.data().isEmpty())
      @template.partials.emptyState(layout = layout, icon = "sources", title = "No source matches", description = @`A search matches the start of a name, and is case-sensitive. <a href="/console/sources">Show all sources</a>.`)
    @else
      <div class="scroll"><table>
        <thead><tr><th>Name</th><th class="hide-on-mobile">Provider</th><th class="hide-on-mobile">Destinations</th><th class="hide-on-tablet">Defined in</th><th class="number">Last event</th><th class="number">Last rejection</th></tr></thead>
        <tbody>
        @for(SourceRow row : page.data())
          !{var definition = row.definition();}
          <tr>
            <td><a class="primary-link truncate" href="${PageUrls.forDefinition(definition.key())}">${definition.key().name()}</a>@if(definition.error() != null)@template.partials.badge(Severity.BAD, "not in force")@endif@template.console.partials.verifiedTime(status = row.status() == null ? null : row.status().reconciliation())</td>
            <td class="hide-on-mobile muted">${row.status() == null ? "–" : row.status().provider()}</td>
            <td class="hide-on-mobile"><span class="truncate">${DisplayFormat.formatText(String.join(", ", SettingsYaml.toTextList(definition.settings().get("to"))))}</span></td>
            <td class="hide-on-tablet muted">${definition.isManaged() ? "Database" : "File (read-only)"}</td>
            <td class="number muted">@template.partials.relativeTime(time = row.status() == null ? null : row.status().lastEventAt())</td>
            <td class="number muted">@template.console.partials.rejectionsLink(sourceName = definition.key().name(), lastRejectionAt = row.status() == null ? null : row.status().lastRejectionAt())</td>
          </tr>
        @endfor
        </tbody>
      </table></div>
      <footer>
        <span>${DisplayFormat.formatCount(sourceCount, "source", "sources")} in all</span>
        <span class="row">
          @if(layout.hasCursor())<a href="${UrlEncoding.buildUrl("/console/sources", query)}">← First page</a>@endif
          @if(page.next() != null)<a rel="next" href="${UrlEncoding.buildUrl("/console/sources", PageUrls.withParameter(query, "cursor", page.next()))}">Next →</a>@endif
        </span>
      </footer>
    @endif
  </section>
`)
