@import dev.belay.internal.config.DefinitionKind
@import dev.belay.server.console.NameSuggestions
@import java.util.Map
@param Map<String, String> filters
@param NameSuggestions suggestions
@param DefinitionKind kind
@param String label = null
!{String name = kind.getExternalName();}
<input id="filter-${name}" name="${name}" value="${filters.get(name)}" list="${name}-names" data-suggestions-url="/console/suggestions/${kind.getSectionName()}" aria-label="${label}" placeholder="Any ${name}" spellcheck="false" autocapitalize="off" autocomplete="off">
<datalist id="${name}-names">@for(String suggestion : suggestions.listNames(kind, ""))<option value="${suggestion}"></option>@endfor</datalist>
