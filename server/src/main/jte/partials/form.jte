@import dev.belay.server.web.PageLayout
@import gg.jte.Content
@param PageLayout layout
@param String action
@param String cssClasses = null
@param String confirmation = null
@param Content body
<form method="post" action="${action}" class="${cssClasses}" data-confirm="${confirmation}">
  <input type="hidden" name="csrf" value="${layout.formTokens().get()}">
  ${body}
</form>
