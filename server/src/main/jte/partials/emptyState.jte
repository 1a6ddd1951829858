@import dev.belay.server.web.PageLayout
@import gg.jte.Content
@param PageLayout layout
@param String icon
@param String title
@param Content description
<div class="empty">@template.partials.icon(layout, icon)<h3>${title}</h3><p>${description}</p></div>
