@import dev.belay.internal.config.DefinitionKind
@import dev.belay.model.operations.SystemStatus
@import dev.belay.server.console.DestinationHealth
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@param PageLayout layout
@param List<DestinationHealth> destinations
@param boolean detailed
@if(destinations.isEmpty())
  @template.partials.emptyState(layout = layout, icon = "destinations", title = "No destinations", description = @`@if(layout.can(Permission.MANAGE_DEFINITIONS))<a href="${PageUrls.forNewDefinition(DefinitionKind.DESTINATION)}">Add your application’s URL</a> here, or under <code>destinations</code> in <code>belay.yaml</code>. Then choose it in a source.@else An admin can add one.@endif`)
@else
  <div class="scroll"><table>
    <thead><tr><th>Name</th><th>State</th><th class="number">Waiting</th>@if(detailed)<th class="hide-on-mobile number">Retrying</th><th class="hide-on-mobile number">Held</th>@endif<th class="number">Dead</th>@if(detailed)<th class="hide-on-mobile number">Oldest due</th>@endif</tr></thead>
    <tbody>
    @for(DestinationHealth health : destinations)
      !{SystemStatus.DestinationStatus destination = health.status();}
      <tr>
        <td><a class="primary-link truncate" href="${PageUrls.forDestination(destination.name())}">${DisplayFormat.formatText(destination.name())}</a>@if(detailed)<span class="hide-on-mobile truncate mono muted">${DisplayFormat.formatText(destination.target())}</span>@endif
          @if(detailed && health.getCurrentError() != null)<p class="muted small wrap">@template.console.partials.lastError(health.getCurrentError())</p>@endif
        </td>
        <td>@template.partials.badge(health.computeState().severity, health.computeState().label)</td>
        <td class="number">${DisplayFormat.formatCount(destination.pending() + destination.held())}</td>
        @if(detailed)<td class="hide-on-mobile number">${DisplayFormat.formatCount(destination.retrying())}</td><td class="hide-on-mobile number">${DisplayFormat.formatCount(destination.held())}</td>@endif
        <td class="number severity-text ${Severity.BAD.orPlainIfZero(destination.dead()).toString()}">${DisplayFormat.formatCount(destination.dead())}</td>
        @if(detailed)<td class="hide-on-mobile number muted">@template.partials.relativeTime(destination.oldestDueAt())</td>@endif
      </tr>
    @endfor
    </tbody>
  </table></div>
@endif
