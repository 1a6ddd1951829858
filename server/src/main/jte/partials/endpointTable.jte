@import dev.belay.internal.store.tenant.EndpointFailure
@import dev.belay.model.MessageIds
@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.EndpointAttempt
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import dev.belay.server.web.WebApp
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param List<Endpoint> endpoints
@param Map<String, EndpointFailure> failures
!{boolean isConsole = layout.webApp() == WebApp.CONSOLE;}
<div class="scroll"><table>
  <thead><tr><th>URL</th><th>State</th><th class="hide-on-mobile">Event types</th><th class="hide-on-mobile number">Created</th></tr></thead>
  <tbody>
  @for(Endpoint endpoint : endpoints)
    !{EndpointFailure failure = failures.get(endpoint.id());}
    <tr>
      <td class="long-text"><a class="primary-link" href="${isConsole ? PageUrls.forDeliveries(Map.of("tenant", endpoint.tenantId(), "destination", endpoint.getQueueName())) : PageUrls.forEndpoint(endpoint.id())}">${DisplayFormat.formatEndpoint(endpoint)}</a>
        @if(!endpoint.settings().description().isEmpty())<p class="muted">${DisplayFormat.formatText(endpoint.settings().description())}</p>@endif
        @if(endpoint.disabledReason() != null)<p class="severity-text bad small">${DisplayFormat.toSentenceCase(DisplayFormat.formatText(endpoint.disabledReason()))}</p>@endif
        @if(failure != null)
          <p class="severity-text bad small">Failing since @template.partials.absoluteTime(failure.since())</p>
          <%-- The portal shows errors on a message's page, which redacts them. --%>
          @if(isConsole && failure.lastAttempt() != null)
            !{EndpointAttempt attempt = failure.lastAttempt();}
            <p class="muted small">Last error: <a href="${PageUrls.forEvent(MessageIds.parse(attempt.messageId()).orElseThrow())}">${attempt.statusCode() == 0 ? DisplayFormat.formatText(attempt.response()) : "the receiver returned HTTP " + attempt.statusCode()}</a>, @template.partials.relativeTime(attempt.timestamp())</p>
            @if(layout.can(Permission.READ_PAYLOADS) && failure.hasResponseBody())<samp class="response-excerpt">${DisplayFormat.formatText(attempt.response().strip())}</samp>@endif
          @endif
        @endif
      </td>
      <td>
        @if(endpoint.settings().disabled())@template.partials.badge(severity = endpoint.disabledReason() == null ? Severity.PLAIN : Severity.BAD, text = "disabled")
        @elseif(failure != null)@template.partials.badge(Severity.BAD, "failing")
        @else@template.partials.badge(Severity.GOOD, "enabled")@endif
      </td>
      <td class="hide-on-mobile muted"><span class="truncate">${DisplayFormat.formatNamesOrAll(endpoint.settings().eventTypes())}</span></td>
      <td class="hide-on-mobile number muted">@template.partials.relativeTime(endpoint.createdAt())</td>
    </tr>
  @endfor
  </tbody>
</table></div>
