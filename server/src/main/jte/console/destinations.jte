@import dev.belay.internal.config.DefinitionKind
@import dev.belay.server.console.DestinationHealth
@import dev.belay.server.http.Permission
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@param PageLayout layout
@param List<DestinationHealth> destinations
@template.partials.page(layout = layout, refreshSeconds = 5, title = "Destinations", subtitle = @`The receivers that Belay delivers events to.@if(layout.can(Permission.OPERATE)) Open one to pause it or to retry its deliveries.@endif`, actions = @`
  @if(layout.can(Permission.MANAGE_DEFINITIONS))<a class="button primary" href="${PageUrls.forNewDefinition(DefinitionKind.DESTINATION)}">Add a destination</a>@endif
`, body = @`
  <section class="card">@template.console.partials.destinationTable(layout, destinations, true)</section>
`)
