@import dev.belay.server.web.PageLayout
@import gg.jte.Content
@param PageLayout layout
@param String icon
@param String title
@param Content description
<%-- title and description apply to an empty list, not to an empty later page. --%>
@if(layout.hasCursor())
  @template.partials.emptyState(layout = layout, icon = icon, title = "No entries on this page", description = @`The older entries were deleted, or the cursor in the URL belongs to another list. Go to the <a href="${layout.path()}">newest entries</a>.`)
@else
  @template.partials.emptyState(layout = layout, icon = icon, title = title, description = description)
@endif
