@import dev.belay.internal.tenant.EventTypeDocumentation
@import dev.belay.model.sending.EventType
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.HighlightedBody
@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param EventType type
@param EventTypeDocumentation documentation
!{String groupName = type.settings().groupName();}
@template.partials.page(layout = layout, title = type.name(), subtitle = @`<a href="/portal/event-types">Event catalog</a>@if(groupName != null) · ${DisplayFormat.formatText(groupName)}@endif`, body = @`
  @if(type.settings().deprecated())<p class="callout warn"><strong>This event type is deprecated.</strong> Avoid it in new integrations.</p>@endif
  @if(!type.settings().description().isBlank())<p class="card padded pre-wrap wrap">${DisplayFormat.formatMultilineText(type.settings().description().strip())}</p>@endif
  @if(type.settings().schemas() == null)
    <p class="callout plain">This event type has no schema or example.</p>
  @else
    <div class="${documentation.fields().isEmpty() || documentation.examples().isEmpty() ? "stack" : "two-columns"}">
      @if(!documentation.fields().isEmpty())
        <section class="card" id="fields">
          <header><h2>Fields</h2></header>
          <ul class="catalog-group">
            @for(EventTypeDocumentation.Field field : documentation.fields())
              <li>
                <div class="row"><code><strong>${DisplayFormat.formatText(field.path())}</strong></code><code class="muted">${DisplayFormat.formatText(field.type())}</code>@if(field.isRequired())<span class="tag">Required</span>@endif</div>
                @if(!field.description().isEmpty())<p class="muted">${DisplayFormat.formatMultilineText(field.description())}</p>@endif
              </li>
            @endfor
          </ul>
          @if(documentation.isTruncated())<footer>The JSON Schema below has more fields.</footer>@endif
        </section>
      @endif
      @if(!documentation.examples().isEmpty())
        <div class="stack" id="examples">
          @for(String example : documentation.examples())
            <section class="card">
              <header><h2>Example payload</h2></header>
              @template.partials.highlightedBody(HighlightedBody.ofResponseBody(example))
            </section>
          @endfor
        </div>
      @endif
    </div>
    <details class="card padded" id="schema" open="${documentation.fields().isEmpty()}">
      <summary>JSON Schema, in every version</summary>
      @template.partials.highlightedBody(HighlightedBody.ofResponseBody(type.settings().schemas()))
    </details>
  @endif
`)
