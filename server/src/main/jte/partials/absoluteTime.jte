@import dev.belay.server.web.DisplayFormat
@import java.time.Instant
@param Instant time
<time datetime="${time.toString()}">${DisplayFormat.formatTimeInSeconds(time)}</time>