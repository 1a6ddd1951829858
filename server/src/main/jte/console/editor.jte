@import dev.belay.internal.definition.Definition
@import dev.belay.server.console.EditorForm
@import dev.belay.server.console.EditorResults
@import dev.belay.server.console.FormErrors
@import dev.belay.server.http.Permission
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.HighlightedBody
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import gg.jte.Content
@import java.util.Map
@param PageLayout layout
@param Definition definition
@param EditorForm form
@param String etag
@param String unknownId
@param EditorResults results
@param HighlightedBody storedBody
@param FormErrors errors = FormErrors.NONE
!{String name = definition.key().name();}
!{boolean canEdit = layout.can(Permission.MANAGE_DEFINITIONS);}
!{String path = PageUrls.forDefinition(definition.key());}
@template.partials.page(layout = layout, title = "Filter and transform", subtitle = @`@if(canEdit)Try them on stored events for <a href="${path}">${name}</a>. Nothing is sent.@else What <a href="${path}">${name}</a> does with a stored event. Only an admin can try or save a change.@endif`, actions = @`
  <a class="button" href="${PageUrls.forDeliveries(Map.of("destination", name, "state", "skipped"))}">Skipped deliveries</a>
`, body = @`
  @if(errors.isConflict())@template.console.partials.conflict(definition)@else@template.console.partials.formErrors(errors)@endif
  !{Content columns = @`
    @if(etag != null)<input type="hidden" name="etag" value="${etag}">@endif
    <div class="stack">
      <section class="card padded stack">
        @template.partials.codeField(readOnly = !canEdit, name = "filter", label = "Filter", text = form.filter(), rowCount = 3, placeholder = "body.data.object.amount > 10000", hint = @`A CEL expression over <code>body</code>, <code>headers</code>, <code>query</code>, <code>path</code> and <code>event</code>. An event is skipped unless it is true.`)
        @template.partials.codeField(readOnly = !canEdit, name = "remove", label = "Fields to remove", text = form.remove(), rowCount = 2, placeholder = "/data/object/email", hint = @`One JSON pointer on each line. <code>*</code> matches any name or index.`)
        @template.partials.codeField(readOnly = !canEdit, name = "code", label = "Script", text = form.code(), rowCount = 12, placeholder = "function handler(webhook) {\n  webhook.payload = {text: webhook.eventType};\n  return webhook;\n}", hint = @`JavaScript. <code>handler</code> may change <code>payload</code>, <code>headers</code>, <code>method</code> and <code>url</code>, read <code>eventType</code> and <code>env</code>, or set <code>cancel</code>.`)
        @if(canEdit)
          <div class="row">
            <button class="primary">Try</button>
            @if(definition.isManaged())<button formaction="${path}/editor/save">Save</button>@endif
            <span class="muted small needs-script hide-on-mobile">Ctrl+Enter also tries it.</span>
          </div>
        @endif
        <p class="callout bad" id="try-failure" role="alert" hidden></p>
      </section>
      @if(!definition.isManaged() && canEdit)
        <section class="card" id="yaml" data-result>
          <header><h2>YAML to paste</h2>@if(!form.toYaml().isEmpty())<button type="button" data-copy aria-label="Copy the YAML" data-script-rendered>Copy</button>@endif</header>
          @if(!form.toYaml().isEmpty())<pre tabindex="0" data-copy-source>${form.toYaml().indent(4)}</pre>@endif
          <footer><p>This destination is defined in the configuration file, so it cannot be saved here. Under <code>${definition.key().toString()}</code>, replace <code>filter</code> and <code>transform</code> with the YAML of your last try, and keep any <code>env</code>.</p></footer>
        </section>
      @endif
    </div>
    <div class="stack">
      @if(canEdit)
        <section class="card">
          <header><h2>Recent events</h2><span class="muted small">Whether each passes the types and the filter</span></header>
          <div id="event-choices" data-result>@template.console.partials.eventChoices(results)</div>
          <footer><label class="inline-field">Another event<input name="event_id" value="${unknownId}" placeholder="Event ID" autocomplete="off" spellcheck="false" autocapitalize="off"></label></footer>
        </section>
      @endif
      <div class="stack" id="result" data-result>
        <div class="stack tight" id="outcome" role="status">
          @if(unknownId != null)<p class="callout bad">No stored event has the ID ${DisplayFormat.formatText(unknownId)}.</p>@endif
          @template.console.partials.previewOutcome(results)
        </div>
        @if(results.selectedId() != null)@template.console.partials.previewOutput(results.preview())@endif
        @if(storedBody != null)
          <section class="card" id="stored-body">
            <header><h2>Stored body</h2><span class="muted small">As it was received</span></header>
            @template.partials.highlightedBody(storedBody)
          </section>
        @endif
      </div>
    </div>
  `;}
  @if(canEdit)
    @template.partials.form(layout = layout, action = path + "/editor", cssClasses = "editor two-columns", body = columns)
    <script src="${layout.webApp().getAssetPath("editor.js")}" type="module"></script>
  @else
    <div class="two-columns">${columns}</div>
  @endif
`)
