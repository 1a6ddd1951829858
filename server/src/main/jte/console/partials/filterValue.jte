@import dev.belay.server.console.FilterTimes
@import dev.belay.server.web.DisplayFormat
@import java.time.Instant
@param String name
@param String value
!{Instant time = FilterTimes.findFixedTime(name, value).orElse(null);}<%--
--%>@if(time != null)<time datetime="${time.toString()}" title="${DisplayFormat.formatTime(time)}">${DisplayFormat.formatTimeInSeconds(time)}</time><%--
--%>@else${name.equals("destination") ? DisplayFormat.formatDestination(value) : DisplayFormat.formatText(value)}@endif