@import dev.belay.server.console.FilterTimes
@import dev.belay.server.web.DisplayFormat
@import java.time.Instant
@import java.util.Map
@param Map<String, String> filters
@param String name
@param String placeholder
@param boolean isRejectedInput
<%-- Rejected input is still in the browser's time zone. --%>
!{Instant time = isRejectedInput ? null : FilterTimes.findFixedTime(name, filters.getOrDefault(name, "")).orElse(null);}
<div class="field wide-on-mobile">
  <label for="filter-${name}">${DisplayFormat.formatFilterLabel(name)}</label>
  <div class="time-field">
    <input id="filter-${name}" name="${name}" value="${filters.get(name)}" data-instant="${time == null ? null : time.toString()}" placeholder="${placeholder}" aria-describedby="filter-hint" spellcheck="false" autocapitalize="off" autocomplete="off">
    <template>
      <button type="button" aria-label="Pick the ${name.equals("since") ? "earliest" : "latest"} time"><svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="M4 6h16v14H4zM4 10h16M8 3v4M16 3v4"/></svg></button>
      <input type="datetime-local" tabindex="-1" aria-hidden="true">
    </template>
  </div>
</div>
