@import dev.belay.server.web.DisplayFormat
@import java.util.Map
@import java.util.TreeMap
@param Map<String, String> filters
<span class="row small">
  @for(var filter : new TreeMap<>(filters).entrySet())
    <span class="wrap"><span class="muted">${DisplayFormat.formatFilterLabel(filter.getKey())}</span> @template.console.partials.filterValue(filter.getKey(), filter.getValue())</span>
  @endfor
</span>
