@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.Severity
@import gg.jte.Content
@param PageLayout layout
@param String path
@param String name
@param String title
@param String description
@param boolean isSet
@param String rejectedForm
@param Content fields
<section class="card" id="${name}">
  <header><h2>${title}</h2>@template.partials.badge(severity = isSet ? Severity.GOOD : Severity.PLAIN, text = isSet ? "set" : "not set")</header>
  <div class="padded stack tight">
    <div class="row space-between">
      <p class="muted">${description}</p>
      @if(isSet)@template.partials.form(layout = layout, action = path + "/" + name, confirmation = "Remove the " + title + " setting? The endpoint may stop receiving webhooks.", body = @`<button class="danger" name="remove" value="true">Remove</button>`)@endif
    </div>
    <details open="${name.equals(rejectedForm)}">
      <summary>${isSet ? "Replace" : "Set up"}</summary>
      @template.partials.form(layout = layout, action = path + "/" + name, cssClasses = "stack", body = @`
        ${fields}
        <div class="row"><button class="primary">Save</button></div>
      `)
    </details>
  </div>
</section>
