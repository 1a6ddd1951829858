@import dev.belay.model.sending.EventType
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param Map<String, List<EventType>> typesByGroup
@template.partials.page(layout = layout, title = "Event catalog", subtitle = @`The types of event that your endpoints can subscribe to.`, body = @`
  @if(typesByGroup.isEmpty())
    <section class="card">
      @template.partials.emptyState(layout = layout, icon = "audit-log", title = "No event types yet", description = @`An endpoint that selects no event type receives all of them.`)
    </section>
  @else
    <input type="search" data-filter-list="catalog .catalog-group" aria-label="Filter the event types" placeholder="Filter by name or description" spellcheck="false" autocapitalize="off">
    <div class="stack" id="catalog">
      @for(Map.Entry<String, List<EventType>> group : typesByGroup.entrySet())
        <section class="card">
          @if(!group.getKey().isEmpty())<header><h2>${DisplayFormat.formatText(group.getKey())}</h2></header>@endif
          <ul class="catalog-group">
            @for(EventType type : group.getValue())
              <li>
                <div class="row"><a class="primary-link" href="${PageUrls.forEventType(type.name())}">${type.name()}</a>@if(type.settings().deprecated())@template.partials.badge(Severity.WARN, "deprecated")@endif</div>
                <p class="muted">${DisplayFormat.formatMultilineText(type.settings().description().strip().lines().findFirst().orElse(""))}</p>
              </li>
            @endfor
          </ul>
        </section>
      @endfor
      <p class="callout plain no-matches">No event type matches the filter.</p>
    </div>
  @endif
`)
