@import dev.belay.internal.access.ApiKey
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@param PageLayout layout
@param ApiKey key
@param String token
@template.partials.page(layout = layout, title = "The key was created", body = @`
  <section class="card narrow" aria-label="The new key">
    <div class="padded stack">
      <p class="callout warn" role="status"><strong>Copy the token now.</strong> Belay stores only its hash, so it cannot be shown again.</p>
      @template.partials.copyableText(token, "the token")
      <p class="muted">Send it as <code>Authorization: Bearer TOKEN</code>.</p>
    </div>
    <dl class="properties divided">
      <dt>Name</dt><dd>${DisplayFormat.formatText(key.name())}</dd>
      <dt>Role</dt><dd>${key.role().toString()}</dd>
      @if(!key.destinations().isEmpty())<dt>Destinations</dt><dd>${String.join(", ", key.destinations())}</dd>@endif
      <dt>Expires</dt><dd>@if(key.expiresAt() == null)Never@else@template.partials.absoluteTime(key.expiresAt())@endif</dd>
      <dt>ID</dt><dd class="mono">${key.id()}</dd>
    </dl>
    <footer><a class="button primary" href="/console/keys">Done</a></footer>
  </section>
`)
