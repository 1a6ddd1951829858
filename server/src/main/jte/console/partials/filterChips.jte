@import dev.belay.server.console.ListFilters
@import dev.belay.server.web.DisplayFormat
@import java.util.List
@param ListFilters filters
@param String path
@if(!filters.values().isEmpty())
  <ul class="filter-chips" aria-label="Active filters">
    @for(var filter : filters.values().entrySet())
      !{String name = filter.getKey();}
      !{String label = DisplayFormat.formatFilterLabel(name);}
      <li class="filter-chip">
        <span>${label}</span>
        <span class="value">@template.console.partials.filterValue(name, filter.getValue())</span>
        <a href="${filters.without(List.of(name)).buildUrl(path)}" aria-label="Remove the filter ${label}">×</a>
      </li>
    @endfor
    @if(filters.values().size() > 1)<li><a class="clear-filters" href="${path}">Clear all</a></li>@endif
  </ul>
@endif
