@import dev.belay.server.web.DisplayFormat
@import java.util.Map
@param Map<String, String> filters
@param String name
@param String placeholder = null
@param String cssClasses = null
<label class="${cssClasses}">${DisplayFormat.formatFilterLabel(name)}<input name="${name}" value="${filters.get(name)}" placeholder="${placeholder}" spellcheck="false" autocapitalize="off" autocomplete="off"></label>
