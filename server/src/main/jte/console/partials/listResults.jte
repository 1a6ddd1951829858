@import dev.belay.model.Page
@import dev.belay.model.ScanProgress
@import dev.belay.model.operations.MatchCount
@import dev.belay.server.console.ListFilters
@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import gg.jte.Content
@param PageLayout layout
@param ListFilters filters
@param String path
@param Page<?> page
@param MatchCount total
@param String singular
@param String plural
@param Content actions
@param Content table
@param Content emptyState
<%-- total is null in a search in bodies, whose matches are counted as they are found. --%>
!{ScanProgress scan = page.scan();}
!{boolean isEmpty = page.data().isEmpty();}
<section class="card" id="results" aria-label="Results">
  @if(scan != null)
    !{String suffix = layout.hasCursor() ? " on this page" : "";}
    <header class="list-header">
      <h2 id="search-heading" tabindex="-1" data-suffix="${suffix}">${isEmpty ? "No matches" : DisplayFormat.formatCount(page.data().size(), "match", "matches")}${page.next() == null ? "" : " so far"}${suffix}</h2>
      <div class="row" data-needs-matches hidden="${isEmpty}">${actions}</div>
    </header>
    <div class="list-notice search-status">
      <div id="search-progress">
        @if(page.next() != null)<progress value="${Math.round(scan.progress() * 100)}" max="100" aria-label="Search progress"></progress>@endif
        <span>
          @if(scan.reachedAt() == null)
            The search is complete. It read ${DisplayFormat.formatCount(scan.scanned(), "body", "bodies")}.
          @else
            Searched ${DisplayFormat.formatCount(scan.scanned(), "body", "bodies")}, back to @template.partials.absoluteTime(scan.reachedAt()).
          @endif
          <strong id="search-state"></strong>
        </span>
      </div>
      @if(page.next() != null)
        <a id="search-continue" class="button" rel="next" href="${UrlEncoding.buildUrl(path, PageUrls.withParameter(filters.linkValues(), "cursor", page.next()))}">Continue</a>
        <button id="search-toggle" type="button" data-search-toggle hidden>Stop</button>
      @endif
    </div>
    <p id="search-failure" class="list-notice bad" role="alert" hidden></p>
    <p id="search-announcement" class="visually-hidden" role="status"></p>
    <div data-needs-matches hidden="${isEmpty}">${table}</div>
    <footer id="search-more" hidden><span>Newest first</span><button type="button" data-search-toggle>Find more</button></footer>
    @if(layout.hasCursor())<footer><a href="${filters.buildUrl(path)}">← Newest matches</a></footer>@endif
    <script src="${layout.webApp().getAssetPath("body-search.js")}" type="module"></script>
  @elseif(isEmpty)
    ${emptyState}
  @else
    <header class="list-header">
      <h2>${DisplayFormat.formatTotal(total, singular, plural)}</h2>
      <div class="row">${actions}</div>
    </header>
    ${table}
    @template.partials.nextPageLink(path, filters.linkValues(), page.next(), page.previous())
  @endif
</section>
