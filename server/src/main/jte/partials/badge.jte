@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.Severity
@param Severity severity
@param String text
<span class="badge ${severity.toString()}">${DisplayFormat.toSentenceCase(text)}</span>
