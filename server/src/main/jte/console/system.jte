@import dev.belay.internal.alerting.AlertRule
@import dev.belay.model.operations.Alert
@import dev.belay.server.web.PageLayout
@import java.util.List
@param PageLayout layout
@param List<Alert> alerts
@param boolean monitoringEnabled
@template.partials.page(layout = layout, refreshSeconds = 5, title = "System", subtitle = @`The alerts about Belay’s nodes and database, and the steps that fix each.`, body = @`
  @if(!monitoringEnabled)<p class="callout warn"><strong>Monitoring is off,</strong> so none of these alerts can fire.</p>@endif
  <div class="two-columns equal-height">
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.DATABASE, title = "Database", steps = @`
      <li>Check the database, its disk and the network to it. Belay recovers by itself.</li>
      <li>Meanwhile, requests get 503. If a provider does not retry, resend its events, or reconcile its <a href="/console/sources">source</a>.</li>
    `)
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.LOW_DISK, title = "Disk space", steps = @`
      <li>Free some space on the data directory’s disk. With 128 MB left, new events are rejected.</li>
      <li>To store less, shorten <code>retention</code>, or discard old <a href="/console/dead">dead letters</a>. The database reuses that space.</li>
    `)
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.CONFIG_RELOAD_FAILED, title = "Configuration reload", steps = @`
      <li>Find the node by its log, or by the metric <code>belay_config_reload_failed</code>.</li>
      <li>Run <code>belay check</code> there, and correct the file. The previous configuration stays in force until then.</li>
    `)
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.MASTER_KEY, title = "Master key", steps = @`
      <li>Restore the <code>master-key</code> file in the data directory, or set <code>master-key</code> to the key that encrypted this database’s secrets.</li>
      <li>Restart the node. <a href="/console/tenants">Tenants’</a> messages wait until then.</li>
    `)
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.UNSERVED_WORK, title = "Nodes that deliver", steps = @`
      <li>Start a node whose <code>role</code> is <code>all</code> or <code>delivery</code>. For tenants’ endpoints, it also needs <code>master-key</code>.</li>
      <li>Check that the backlog of the <a href="/console/destinations">destinations</a> shrinks. Nothing is lost while it waits.</li>
    `)
    @template.console.partials.systemCheck(alerts = alerts, rule = AlertRule.RETENTION_LAG, title = "Retention", steps = @`
      <li>If <code>retention</code> was just shortened, wait for the expired events to be deleted.</li>
      <li>Otherwise, look for database errors in the log, and check the disk’s load.</li>
    `)
  </div>
`)
