@import dev.belay.server.console.ListFilters
@import dev.belay.server.web.DisplayFormat
@param ListFilters filters
@for(var filter : filters.values().entrySet())
  <dt>${DisplayFormat.formatFilterLabel(filter.getKey())}</dt><dd>@template.console.partials.filterValue(filter.getKey(), filter.getValue())<input type="hidden" name="${filter.getKey()}" value="${filters.linkValues().get(filter.getKey())}"></dd>
@endfor
