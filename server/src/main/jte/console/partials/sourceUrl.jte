@import dev.belay.server.console.SourceUrl
@param SourceUrl url
@template.partials.copyableText(url.text(), "the URL")
@if(url.describeUnreachableHost().isPresent())
  <p class="callout warn"><strong>A provider on the internet cannot reach this URL,</strong> because its host is ${url.describeUnreachableHost().get()}. Put a proxy or a tunnel in front of the public listener, and set its URL as <code>outbound.portal-url</code> in <code>belay.yaml</code>, or the full URL as the source’s <code>public-url</code>.</p>
@endif
