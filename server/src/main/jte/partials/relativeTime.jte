@import dev.belay.server.web.DisplayFormat
@import java.time.Instant
@param Instant time
@if(time == null)<span class="muted">–</span>@else<time datetime="${time.toString()}" title="${DisplayFormat.formatTime(time)}">${DisplayFormat.formatRelativeTime(time)}</time>@endif