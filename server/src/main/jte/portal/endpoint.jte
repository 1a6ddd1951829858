@import dev.belay.model.Page
@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.EndpointHealth
@import dev.belay.model.sending.EndpointSettings
@import dev.belay.model.sending.PortalAccess
@import dev.belay.model.sending.PortalMessage
@import dev.belay.model.sending.PortalPermission
@import dev.belay.server.portal.MessageState
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@param PageLayout layout
@param PortalAccess access
@param Endpoint endpoint
@param EndpointHealth health
@param List<String> testableTypes
@param Page<PortalMessage> messages
@param MessageState state
@param String pollingUrl
@param String secret = null
!{String path = PageUrls.forEndpoint(endpoint.id());}
!{String secretName = endpoint.isPolling() ? "token" : "signing secret";}
!{EndpointSettings settings = endpoint.settings();}
<%-- A filter may examine many messages, so it is repeated less often. --%>
@template.portal.partials.endpointPage(layout = layout, access = access, endpoint = endpoint, refreshSeconds = state == null ? 5 : 30, body = @`
  @if(settings.disabled())
    <p class="callout bad" id="disabled"><strong>This endpoint is disabled, so no webhooks are sent to it.</strong> It was disabled ${endpoint.disabledReason() == null ? "manually" : "automatically"}@if(endpoint.disabledAt() != null) at @template.partials.absoluteTime(endpoint.disabledAt())@endif@if(endpoint.disabledReason() != null), because ${DisplayFormat.formatText(endpoint.disabledReason())}@endif. Enable it, then resend the undelivered messages.</p>
  @elseif(health.failingSince() != null)
    <p class="callout bad" id="failure"><strong>This endpoint is failing.</strong> Since @template.partials.absoluteTime(health.failingSince()) no attempt has succeeded. Open a message below to see its attempts.</p>
  @endif
  @if(messages.data().stream().flatMap(item -> item.deliveries().stream()).anyMatch(delivery -> delivery.holdsKey() || delivery.heldBy() != null))
    <p class="callout warn"><strong>A failed message blocks its ordering key.</strong> Later messages with that key wait until it is resent and delivered.</p>
  @endif
  <div class="two-columns equal-height">
    <section class="card">
      <header><h2>Settings</h2></header>
      <dl class="properties">
        <dt>ID</dt><dd class="mono">${endpoint.id()}</dd>
        <dt>Event types</dt><dd>${DisplayFormat.formatNamesOrAll(settings.eventTypes())}</dd>
        <dt>Channels</dt><dd>${DisplayFormat.formatNamesOrAll(settings.channels())}</dd>
        @if(endpoint.isPolling())
          <dt>Polling URL</dt>
          <dd class="stack tight" id="polling-url">@template.partials.copyableText(pollingUrl, "the polling URL")<p class="muted small">Request it with <code>Authorization: Bearer TOKEN</code>, and pass each response’s <code>iterator</code> to the next request.</p></dd>
        @else
          <dt>Rate limit</dt><dd>${settings.rate() == null ? "None" : DisplayFormat.formatCount(settings.rate()) + " per second"}</dd>
        @endif
        <dt>${DisplayFormat.toSentenceCase(secretName)}</dt>
        <dd class="stack tight">
          @if(secret != null)<div id="secret">@template.partials.copyableText(secret, "the " + secretName)</div>@endif
          <div class="row">
            @if(!access.hasPermission(PortalPermission.VIEW_SECRET))
              <span class="muted">Hidden</span>
            @elseif(secret == null)
              <a class="button" href="${path}/secret">Reveal</a>
            @endif
            @if(access.hasPermission(PortalPermission.MANAGE_SECRET))
              @template.partials.form(layout = layout, action = path + "/rotate", confirmation = "Generate a new " + secretName + "? The old one remains valid for 24 hours.", body = @`<button>Rotate</button>`)
              @template.partials.form(layout = layout, action = path + "/rotate", confirmation = "Generate a new " + secretName + ", and revoke the old one now? Your code will fail until it has the new one.", body = @`<button class="danger" name="immediate" value="true">Rotate and revoke</button>`)
            @endif
          </div>
        </dd>
      </dl>
    </section>
    @template.portal.partials.endpointHealth(endpoint = endpoint, health = health, actions = @`
      @if(access.hasPermission(PortalPermission.CREATE_ATTEMPTS) && !settings.disabled())
        <div class="padded stack tight divided">
          @template.partials.form(layout = layout, action = path + "/test", cssClasses = "search", body = @`
            @if(testableTypes.isEmpty())
              <input value="test" aria-label="Event type" disabled>
            @else
              <select name="type" aria-label="Event type">@for(String type : testableTypes)<option>${type}</option>@endfor</select>
            @endif
            <button>Send a test</button>
          `)
          @template.partials.form(layout = layout, action = path + "/recover", cssClasses = "row", body = @`
            <button>Resend failed messages</button><span class="muted small">Sends every undelivered message now, except tests.</span>
          `)
        </div>
      @endif
    `)
  </div>
  @template.portal.partials.messageList(layout = layout, path = path, heading = "Messages", messages = messages, state = state, emptyDescription = @`Send a test to check that ${endpoint.isPolling() ? "your code can read it" : "the endpoint is reachable, and that your code accepts the signature"}.`)
`)
