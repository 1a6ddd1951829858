@import dev.belay.server.portal.EndpointForm
@import dev.belay.server.portal.EventTypeChoices
@import dev.belay.server.portal.NameValueRows
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@param PageLayout layout
@param EndpointForm form
@param EventTypeChoices types
@param boolean isPolling
@param String id = null
@param String version = null
@param String headersVersion = null
@param EndpointForm unsavedForm = null
@param String errorMessage = null
@template.partials.page(layout = layout, title = id == null ? "Add an endpoint" : "Edit the endpoint", errorMessage = errorMessage, body = @`
  @if(id == null)
    <nav class="tabs" aria-label="Kind of endpoint">
      <a href="/portal/endpoints/new" aria-current="${isPolling ? null : "page"}">Webhook</a>
      <a href="/portal/endpoints/new?polling=true" aria-current="${isPolling ? "page" : null}">Polling</a>
    </nav>
  @endif
  @if(unsavedForm != null)
    <section class="card narrow">
      <header><h2>What you submitted</h2><span class="muted small">The form below has the current settings</span></header>
      <dl class="properties">
        <dt>URL</dt><dd class="mono">${unsavedForm.url()}</dd>
        <dt>Description</dt><dd>${DisplayFormat.formatText(unsavedForm.description())}</dd>
        <dt>Event types</dt><dd>${DisplayFormat.formatNamesOrAll(unsavedForm.eventTypes())}</dd>
        <dt>Channels</dt><dd>${DisplayFormat.formatText(unsavedForm.channels())}</dd>
        <dt>Rate limit</dt><dd>${DisplayFormat.formatText(unsavedForm.rate())}</dd>
        <dt>Headers</dt><dd>${DisplayFormat.formatText(String.join(", ", unsavedForm.headers().rows().stream().map(NameValueRows.Row::name).toList()))}</dd>
      </dl>
    </section>
  @endif
  @template.partials.form(layout = layout, action = id == null ? "/portal/endpoints/new" : PageUrls.forEndpoint(id) + "/edit", cssClasses = "card padded stack narrow", body = @`
    @if(id != null)<input type="hidden" name="version" value="${version}"><input type="hidden" name="headers_version" value="${headersVersion}">@endif
    @if(isPolling)
      <input type="hidden" name="polling" value="true">
      <p class="muted">A polling endpoint needs no public URL. Your program requests its messages, with a token.</p>
    @else
      <label>URL<input type="url" name="url" value="${form.url()}" placeholder="https://example.com/webhooks" required autofocus></label>
    @endif
    <label>Description<input name="description" value="${form.description()}" placeholder="Optional"></label>
    @if(!types.names().isEmpty())
      <div class="stack tight">
        <fieldset id="type-choices" class="choices">
          <legend>Event types <span class="muted">If none is selected, the endpoint receives all types.</span></legend>
          @for(String type : types.names())
            <label><input type="checkbox" name="types" value="${type}" checked="${form.eventTypes().contains(type)}"><span>${type}@if(types.deprecatedNames().contains(type)) <span class="muted">(deprecated)</span>@endif</span></label>
          @endfor
        </fieldset>
        @if(types.names().size() > 12)<input type="search" data-filter-list="type-choices" aria-label="Filter the event types" placeholder="Filter the event types">@endif
      </div>
    @endif
    <div class="wide-and-narrow top">
      <label>Channels<input name="channels" value="${form.channels()}" placeholder="All" spellcheck="false" autocapitalize="off"><small>Separated by commas. Only their messages are sent.</small></label>
      @if(!isPolling)<label>Rate limit<input name="rate" value="${form.rate()}" placeholder="None" inputmode="numeric"><small>Requests per second</small></label>@endif
    </div>
    @if(!isPolling)@template.portal.partials.nameValueRows(rows = form.headers(), name = "header", legend = "Custom headers", namePlaceholder = "Name", hint = @`Sent with every webhook.`)@endif
    <div class="row"><button class="primary">Save</button><a class="button" href="${id == null ? "/portal/endpoints" : PageUrls.forEndpoint(id)}">Cancel</a></div>
  `)
`)
