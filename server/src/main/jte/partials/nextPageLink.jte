@import dev.belay.server.http.UrlEncoding
@import dev.belay.server.web.PageUrls
@import java.util.Map
@param String path
@param Map<String, String> filters
@param String nextCursor
@param String previousCursor = null
@if(nextCursor != null || previousCursor != null)
  <footer>
    <span>Newest first</span>
    <span class="page-links">
      @if(previousCursor != null)
        <a href="${UrlEncoding.buildUrl(path, filters)}">Newest</a>
        <a rel="prev" href="${UrlEncoding.buildUrl(path, PageUrls.withParameter(filters, "cursor", previousCursor))}">← Newer</a>
      @endif
      @if(nextCursor != null)<a rel="next" href="${UrlEncoding.buildUrl(path, PageUrls.withParameter(filters, "cursor", nextCursor))}">Older →</a>@endif
    </span>
  </footer>
@endif
