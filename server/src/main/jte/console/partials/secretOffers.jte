@import dev.belay.internal.definition.Definition
@import dev.belay.server.console.SecretOffer
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.PageLayout
@import dev.belay.server.web.PageUrls
@import java.util.List
@param PageLayout layout
@param Definition definition
@param List<SecretOffer> offers
<section class="card" id="secret-offers">
  <header><h2>${offers.size() == 1 ? "A handshake offered a secret" : "Handshakes offered " + offers.size() + " secrets"}</h2></header>
  <div class="padded stack">
    <p class="callout warn"><strong>Anyone can send a handshake,</strong> and whoever chose the secret can forge events. Adopt one only if you registered the webhook at that time.</p>
    <p class="muted">
      @if(definition.isManaged())
        If the provider asks you to paste it back, copy it first: the settings never show it.@if(definition.settings().containsKey("secret")) The stored secret stays valid too.@endif
      @else
        To adopt it, set it as this source’s <code>secret</code> in the configuration file.
      @endif
    </p>
    @for(SecretOffer offer : offers)
      <div class="stack tight" data-key="${offer.rejection().at().toString()} ${offer.secret()}">
        <p>Received at @template.partials.absoluteTime(offer.rejection().at()) from <span class="mono">${DisplayFormat.formatText(offer.rejection().peer())}</span></p>
        @template.partials.copyableText(offer.secret(), "the secret")
        @if(definition.isManaged())
          @template.partials.form(layout = layout, action = PageUrls.forDefinition(definition.key()), body = @`
            <input type="hidden" name="etag" value="${definition.etag()}">
            <input type="hidden" name="secret" value="${offer.secret()}">
            <button>Adopt this secret</button>
          `)
        @endif
      </div>
    @endfor
  </div>
</section>
