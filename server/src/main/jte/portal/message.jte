@import dev.belay.model.Page
@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.EndpointAttempt
@import dev.belay.model.sending.EndpointDelivery
@import dev.belay.model.sending.MessageStatus
@import dev.belay.model.sending.PortalAccess
@import dev.belay.model.sending.PortalPermission
@import dev.belay.model.sending.TenantMessage
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.HighlightedBody
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@import java.util.Map
@param PageLayout layout
@param PortalAccess access
@param TenantMessage message
@param HighlightedBody payload
@param List<EndpointDelivery> deliveries
@param Map<String, String> urlsByEndpointId
@param Map<String, String> failureReasons
@param Page<EndpointAttempt> attempts
!{boolean inProgress = deliveries.stream().anyMatch(delivery -> delivery.status() == MessageStatus.PENDING || delivery.status() == MessageStatus.SENDING);}
@template.partials.page(layout = layout, refreshSeconds = inProgress ? 2 : 5, title = DisplayFormat.formatText(message.type()), subtitle = @`<span class="mono">${message.id()}</span> · @template.partials.absoluteTime(message.timestamp())@if(message.deliverAt() != null) · scheduled for @template.partials.absoluteTime(message.deliverAt())@endif@if(message.isTest()) <span class="tag">Test</span>@endif`, body = @`
  @if(deliveries.isEmpty())
    <p class="callout plain">No endpoint was subscribed to this message when it was created.</p>
  @else
    <section class="card scroll" aria-label="Deliveries"><table>
      <thead><tr><th>Endpoint</th><th>State</th><th class="hide-on-mobile">Next attempt</th><th><span class="visually-hidden">Actions</span></th></tr></thead>
      <tbody>
      @for(EndpointDelivery delivery : deliveries)
        <tr data-key="${delivery.endpointId()}">
          <td class="long-text">@if(urlsByEndpointId.containsKey(delivery.endpointId()))<a href="${PageUrls.forEndpoint(delivery.endpointId())}">${urlsByEndpointId.get(delivery.endpointId())}</a>@else<span class="muted">A deleted endpoint</span>@endif</td>
          <td>@template.portal.partials.deliveryStatus(delivery, failureReasons.get(delivery.endpointId()))</td>
          <td class="hide-on-mobile muted">@template.partials.relativeTime(delivery.nextAttemptAt())</td>
          <td>
            @if(access.hasPermission(PortalPermission.CREATE_ATTEMPTS) && !message.isErased() && urlsByEndpointId.containsKey(delivery.endpointId()))
              @template.partials.form(layout = layout, action = PageUrls.forMessage(message.id()) + "/resend", cssClasses = "row end", body = @`<button name="endpoint" value="${delivery.endpointId()}">Resend</button>`)
            @endif
          </td>
        </tr>
      @endfor
      </tbody>
    </table></section>
  @endif
  <div class="two-columns">
    <section class="card" id="attempts">
      <header><h2>Attempts</h2></header>
      @if(attempts.data().isEmpty())
        <p class="padded muted">${layout.hasCursor() ? "There are no older attempts." : "None yet."}</p>
      @else
        <ol class="timeline">
          @for(EndpointAttempt attempt : attempts.data())
            <li data-key="${attempt.id()}" class="${attempt.status() == MessageStatus.SUCCESS ? "good" : "bad"}">
              !{boolean isPolled = attempt.endpointId().startsWith(Endpoint.POLLING_ID_PREFIX) && attempt.status() == MessageStatus.SUCCESS;}
              <div class="heading-row"><h3>${isPolled ? "Available for polling" : attempt.statusCode() == 0 ? "No response" : "HTTP " + attempt.statusCode()}${attempt.manual() ? ", resent" : ""}</h3><span class="muted small">@template.partials.relativeTime(attempt.timestamp())</span></div>
              @if(!isPolled)
                <p class="muted">To ${attempt.url().isEmpty() ? "a URL that was not recorded" : DisplayFormat.formatText(Endpoint.maskCredentials(attempt.url()))}, in ${DisplayFormat.formatDurationMillis(attempt.durationMs())}</p>
                @if(!attempt.response().isBlank())@template.partials.highlightedBody(HighlightedBody.ofResponseBody(attempt.response()))@endif
              @endif
            </li>
          @endfor
        </ol>
        @template.partials.nextPageLink(PageUrls.forMessage(message.id()), Map.of(), attempts.next())
      @endif
    </section>
    <section class="card" id="body">
      <header><h2>Payload</h2><span class="muted small">${DisplayFormat.formatBytes(message.sizeBytes())}</span></header>
      @if(message.isErased())<p class="padded muted">The payload has been erased.</p>@elseif(message.payload().length == 0)<p class="padded muted">The payload is shown after the message has been sent.</p>@else@template.partials.highlightedBody(payload)@endif
    </section>
  </div>
`)
