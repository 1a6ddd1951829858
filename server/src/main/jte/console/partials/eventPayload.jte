@import dev.belay.server.console.PayloadDisplay
@import gg.jte.Content
@param PayloadDisplay display
@param String id
@param Content content
<%-- content is evaluated only if it is shown. --%>
@if(display == PayloadDisplay.SHOWN)<div class="payload" id="${id}">${content}</div>
@elseif(display == PayloadDisplay.PLACEHOLDER)<div class="payload" id="${id}" data-placeholder></div>@endif
