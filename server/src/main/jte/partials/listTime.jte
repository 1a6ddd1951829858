@import dev.belay.server.web.DisplayFormat
@import java.time.Instant
@param Instant time
<%-- The column's header names the time zone. --%>
<time datetime="${time.toString()}" title="${DisplayFormat.formatTime(time)}">${DisplayFormat.formatTimeWithoutZone(time)}</time>
