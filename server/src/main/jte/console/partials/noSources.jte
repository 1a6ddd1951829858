@import dev.belay.internal.config.DefinitionKind
@import dev.belay.server.http.Permission
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@param PageLayout layout
@template.partials.emptyState(layout = layout, icon = "sources", title = "No sources", description = @`@if(layout.can(Permission.MANAGE_DEFINITIONS))<a href="${PageUrls.forNewDefinition(DefinitionKind.SOURCE)}">Add a source</a> here, or under <code>sources</code> in <code>belay.yaml</code>.@else An admin can add one.@endif`)
