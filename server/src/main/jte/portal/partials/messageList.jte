@import dev.belay.model.Page
@import dev.belay.model.sending.EndpointDelivery
@import dev.belay.model.sending.PortalMessage
@import dev.belay.model.sending.TenantMessage
@import dev.belay.sending.PortalReader
@import dev.belay.server.portal.MessageState
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import gg.jte.Content
@import java.util.Map
@param PageLayout layout
@param String path
@param String heading
@param Page<PortalMessage> messages
@param MessageState state
@param Content emptyDescription
<section class="card" id="messages">
  <header>
    <h2 id="message-list">${heading}</h2>
    <nav class="tabs" aria-label="Filter by state">
      <a href="${path}#message-list" aria-current="${state == null ? "true" : null}">All</a>
      @for(MessageState choice : MessageState.values())
        <a href="${path}?state=${choice.getExternalName()}#message-list" aria-current="${choice == state ? "true" : null}">${DisplayFormat.toSentenceCase(choice.getExternalName())}</a>
      @endfor
    </nav>
  </header>
  @if(!messages.data().isEmpty())
    <div class="scroll"><table>
      <thead><tr><th>Type</th><th>State</th><th class="hide-on-mobile">ID</th><th class="hide-on-mobile number">Created</th></tr></thead>
      <tbody>
      @for(PortalMessage item : messages.data())
        !{TenantMessage message = item.message();}
        !{EndpointDelivery delivery = MessageState.selectDelivery(item.deliveries(), state).orElse(null);}
        <tr>
          <td>
            <div class="type-cell"><a class="primary-link truncate" href="${PageUrls.forMessage(message.id())}">${DisplayFormat.formatText(message.type())}</a>@if(message.isTest())<span class="tag">Test</span>@endif</div>
            <span class="row-detail mono mobile-only">${message.eventId() == null ? message.id() : DisplayFormat.formatText(message.eventId())}</span>
            <span class="row-detail mobile-only">@template.partials.relativeTime(message.timestamp())</span>
          </td>
          <td>
            @if(delivery == null)
              <span class="muted">No endpoint</span>
            @else
              @template.portal.partials.deliveryStatus(delivery, item.failureReasons().get(delivery.endpointId()))
              @if(item.deliveries().size() > 1)<span class="row-detail">${item.deliveries().stream().filter(other -> other.status() == delivery.status()).count()} of ${item.deliveries().size()} endpoints</span>@endif
            @endif
          </td>
          <td class="hide-on-mobile mono muted">${message.id()}@if(message.eventId() != null)<span class="truncate">${DisplayFormat.formatText(message.eventId())}</span>@endif</td>
          <td class="hide-on-mobile number muted">@template.partials.relativeTime(message.timestamp())</td>
        </tr>
      @endfor
      </tbody>
    </table></div>
  @elseif(messages.next() != null)
    @template.partials.emptyState(layout = layout, icon = "events", title = "No match so far", description = @`${DisplayFormat.formatCount(PortalReader.SCAN_LIMIT)} messages were searched. Choose Older to continue.`)
  @elseif(state != null)
    @template.partials.emptyState(layout = layout, icon = "events", title = "No " + (layout.hasCursor() ? "older " : "") + state.getExternalName() + " messages", description = @`Show <a href="${path}">all messages</a>.`)
  @else
    @template.partials.emptyList(layout = layout, icon = "events", title = "No messages yet", description = emptyDescription)
  @endif
  @template.partials.nextPageLink(path = path, filters = state == null ? Map.of() : Map.of("state", state.getExternalName()), nextCursor = messages.next())
</section>
