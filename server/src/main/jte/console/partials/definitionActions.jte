@import dev.belay.internal.definition.Definition
@import dev.belay.server.http.Permission
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@param PageLayout layout
@param Definition definition
@if(definition != null && definition.isManaged() && layout.can(Permission.MANAGE_DEFINITIONS))
  <a class="button" href="${PageUrls.forDefinition(definition.key())}/edit">Edit</a>
  <a class="button danger" href="${PageUrls.forDefinition(definition.key())}/delete">Delete…</a>
@endif
