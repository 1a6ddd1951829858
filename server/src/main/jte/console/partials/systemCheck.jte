@import dev.belay.internal.alerting.AlertRule
@import dev.belay.model.operations.Alert
@import dev.belay.server.web.DisplayFormat
@import dev.belay.server.web.Severity
@import gg.jte.Content
@import java.util.List
@param List<Alert> alerts
@param AlertRule rule
@param String title
@param Content steps
!{List<Alert> firingAlerts = alerts.stream().filter(alert -> alert.rule().equals(rule.toString())).toList();}
<section class="card" id="${rule.toString()}">
  <header><h2>${title}</h2>@template.partials.badge(firingAlerts.isEmpty() ? Severity.PLAIN : Severity.BAD, firingAlerts.isEmpty() ? "no alert" : "firing")</header>
  <div class="padded stack tight">
    @for(Alert alert : firingAlerts)
      <p class="callout bad">${DisplayFormat.formatText(alert.summary())} It started @template.partials.relativeTime(alert.since())</p>
    @endfor
    <p class="muted small">${firingAlerts.isEmpty() ? "If " + rule + " fires:" : "To fix it:"}</p>
    <ol class="instructions">${steps}</ol>
  </div>
</section>
