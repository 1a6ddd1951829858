@import dev.belay.model.sending.Endpoint
@import dev.belay.model.sending.TransformationResult
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.HighlightedBody
@import java.nio.charset.StandardCharsets
@import java.util.Map
@param TransformationResult result
@if(!result.logLines().isEmpty())
  <section class="card" id="console-output">
    <header><h2>Console output</h2></header>
    <pre tabindex="0">${DisplayFormat.formatMultilineText(String.join("\n", result.logLines()))}</pre>
  </section>
@endif
@if(result.error() == null && !result.cancelled())
  <section class="card" id="request">
    <header><h2>Request</h2></header>
    <p class="padded mono wrap"><strong>${result.method()}</strong> ${DisplayFormat.formatText(Endpoint.maskCredentials(result.url()))}</p>
    <dl class="properties mono divided">
      @for(Map.Entry<String, String> header : result.headers().entrySet())<dt>${DisplayFormat.formatText(header.getKey())}</dt><dd>${DisplayFormat.formatText(header.getValue())}</dd>@endfor
    </dl>
    <div class="divided">@template.partials.highlightedBody(HighlightedBody.ofText(result.body(), result.body().getBytes(StandardCharsets.UTF_8).length))</div>
  </section>
@endif
