@import dev.belay.server.web.HighlightedBody
@param HighlightedBody body
<pre tabindex="0">@for(HighlightedBody.Segment segment : body.segments())@if(segment.cssClass().isEmpty())${segment.text()}@else<span class="${segment.cssClass()}">${segment.text()}</span>@endif@endfor</pre>
@if(body.note() != null)<footer>${body.note()}</footer>@endif
