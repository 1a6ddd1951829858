@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.PortalAccess
@import dev.belay.model.sending.Transformation
@import dev.belay.model.sending.TransformationResult
@import dev.belay.server.portal.NameValueRows
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import dev.belay.server.web.Severity
@import java.util.List
@param PageLayout layout
@param PortalAccess access
@param Endpoint endpoint
@param Transformation stored
@param String version
@param String code
@param boolean enabled
@param NameValueRows variables
@param List<String> types
@param String type
@param String payload
@param TransformationResult result = null
@param boolean isTestRejected = false
@param boolean hasConflict = false
@param String errorMessage = null
!{String path = PageUrls.forEndpoint(endpoint.id()) + "/transformation";}
@template.portal.partials.endpointPage(layout = layout, access = access, endpoint = endpoint, section = "transformation", errorMessage = isTestRejected ? null : errorMessage, body = @`
  @if(hasConflict && stored.code() != null)
    <section class="card"><header><h2>The script that is saved now</h2></header><pre tabindex="0">${DisplayFormat.formatMultilineText(stored.code())}</pre></section>
  @endif
  @template.partials.form(layout = layout, action = path + "/simulate", cssClasses = "editor two-columns", body = @`
    <input type="hidden" name="version" value="${version}">
    <section class="card">
      <header><h2>Transformation</h2>@template.partials.badge(severity = stored.enabled() ? Severity.GOOD : Severity.PLAIN, text = stored.code() == null ? "not set" : stored.enabled() ? "enabled" : "disabled")</header>
      <div class="padded stack">
        @template.partials.codeField(readOnly = false, name = "code", label = "Script", text = code, rowCount = 12, placeholder = "Empty, to remove the transformation", hint = @`JavaScript that runs before each request. <code>handler</code> may change <code>payload</code>, <code>headers</code>, <code>method</code> and <code>url</code>, read <code>eventType</code> and <code>env</code>, or set <code>cancel</code>.`)
        @template.portal.partials.nameValueRows(rows = variables, name = "variable", legend = "Variables", namePlaceholder = "Name", hint = @`The script reads them from <code>webhook.env</code>.`)
        <label class="checkbox-field"><input type="checkbox" role="switch" name="enabled" value="true" checked="${enabled}">Enabled<small>While it is off, webhooks are sent unchanged.</small></label>
        <div class="row"><button>Run a test</button><button class="primary" formaction="${path}">Save</button><span class="muted small hide-on-mobile">Ctrl+Enter also runs a test.</span></div>
        <p class="callout bad" id="try-failure" role="alert" hidden></p>
      </div>
    </section>
    <div class="stack">
      <section class="card">
        <header><h2>Test message</h2><span class="muted small">A test sends and saves nothing</span></header>
        <div class="padded stack">
          @if(types.isEmpty())
            <label>Event type<input name="type" value="${type}" spellcheck="false" autocapitalize="off"></label>
          @else
            <label>Event type<select name="type" data-sample-url="${path}?type=">@for(String choice : types)<option value="${choice}" selected="${choice.equals(type)}">${choice}</option>@endfor</select></label>
          @endif
          @template.partials.codeField(readOnly = false, name = "payload", label = "Payload", text = payload, rowCount = 6, placeholder = "{}", hint = @`JSON. Choosing an event type loads its example.`)
        </div>
      </section>
      <div class="stack" id="result" data-result>
        <div id="outcome" role="status" data-scroll-target>
          @if(isTestRejected)
            <p class="callout bad pre-wrap"><strong>The test did not run.</strong> ${errorMessage}</p>
          @elseif(result == null)
            <p class="callout plain">Run a test to see the request that would be sent.</p>
          @elseif(result.error() != null)
            <p class="callout bad pre-wrap"><strong>The script failed, so the message would not be sent.</strong> ${DisplayFormat.formatMultilineText(result.error())}</p>
          @elseif(result.cancelled())
            <p class="callout warn"><strong>The script cancelled the message,</strong> so it would not be sent.</p>
          @else
            <p class="callout good"><strong>The script ran.</strong> This request would be signed and sent, with the endpoint’s custom headers.</p>
          @endif
        </div>
        @if(result != null)@template.portal.partials.transformationOutput(result)@endif
      </div>
    </div>
  `)
`)
