@import dev.belay.server.web.PageUrls
@import java.time.Instant
@param String sourceName
@param Instant lastRejectionAt
@if(lastRejectionAt == null)<span class="muted">–</span>@else<a href="${PageUrls.forRejections(sourceName)}"><span class="visually-hidden">Rejected requests of ${sourceName}: </span>@template.partials.relativeTime(lastRejectionAt)</a>@endif
