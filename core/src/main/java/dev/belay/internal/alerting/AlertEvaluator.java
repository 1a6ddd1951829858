package dev.belay.internal.alerting;

import static java.time.Duration.ofMillis;

import dev.belay.internal.operations.BacklogStatistics;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.internal.store.monitoring.AlertRepository;
import dev.belay.internal.store.monitoring.DestinationErrorRepository;
import dev.belay.internal.store.monitoring.LastActivity;
import dev.belay.internal.store.monitoring.NodeAlertRepository;
import dev.belay.internal.store.monitoring.OutcomeDeadlineRepository;
import dev.belay.internal.store.monitoring.TrafficRepository;
import dev.belay.internal.store.monitoring.UnroutedTypeRepository;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.MetricScope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Evaluates the alert rules against the database. Every node evaluates them, so that each can list
 * the firing alerts, but only the holder of the maintenance lease sends notifications.
 */
final class AlertEvaluator {
  private final TrafficRepository trafficRepository;
  private final AlertRepository alertRepository;
  private final RejectionRepository rejectionRepository;
  private final BacklogStatistics backlogStatistics;
  private final OutcomeDeadlineRepository outcomeDeadlines;
  private final DestinationStateReader stateReader;
  private final DisabledEndpointsRule disabledEndpointsRule;
  private final DestinationErrorTracker errorTracker;
  private final UnroutedEventsRule unroutedEventsRule;
  private final UnservedDeliveriesRule unservedDeliveriesRule = new UnservedDeliveriesRule();
  private final NodeAlertRules nodeAlertRules;
  private final ReconciliationAlertRules reconciliationRules;
  private final AlertNotifier notifier;
  private final Map<String, SourceAlertRules.Silence> unsteadySilences = new ConcurrentHashMap<>();

  private volatile List<Alert> firingAlerts = List.of();
  private volatile Duration retentionLag = Duration.ZERO;
  private volatile boolean notificationsDeliverable = true;
  private volatile long lastEvaluationMillis;
  private volatile long firstEvaluationMillis;
  private volatile boolean heldLeaseAtLastEvaluation;

  AlertEvaluator(
      EventStore store,
      BacklogStatistics backlogStatistics,
      OutcomeDeadlineRepository outcomeDeadlines,
      Supplier<Set<String>> openBreakers) {
    this.trafficRepository = new TrafficRepository(store.getContext());
    this.alertRepository = new AlertRepository(store.getContext(), store.getEventWriter());
    this.rejectionRepository = store.getRejectionRepository();
    this.backlogStatistics = backlogStatistics;
    this.outcomeDeadlines = outcomeDeadlines;
    this.stateReader = new DestinationStateReader(store, backlogStatistics, openBreakers);
    var eventCounter = new RecentEventCounter(store.getSearchRepository());
    this.disabledEndpointsRule = new DisabledEndpointsRule(eventCounter);
    this.errorTracker =
        new DestinationErrorTracker(new DestinationErrorRepository(store.getContext()));
    this.unroutedEventsRule =
        new UnroutedEventsRule(new UnroutedTypeRepository(store.getContext()), eventCounter);
    this.nodeAlertRules = new NodeAlertRules(new NodeAlertRepository(store.getContext()));
    this.reconciliationRules = new ReconciliationAlertRules(store.getContext());
    this.notifier = new AlertNotifier(alertRepository);
  }

  DestinationErrorTracker getErrorTracker() {
    return errorTracker;
  }

  UnroutedEventsRule getUnroutedEventsRule() {
    return unroutedEventsRule;
  }

  NodeAlertRules getNodeAlertRules() {
    return nodeAlertRules;
  }

  ReconciliationAlertRules getReconciliationRules() {
    return reconciliationRules;
  }

  List<Alert> getFiringAlerts() {
    return firingAlerts;
  }

  Duration getRetentionLag() {
    return retentionLag;
  }

  /**
   * Returns whether the last evaluation ran at or after {@code sinceMillis} and found that
   * notifications are deliverable: at least one alert channel was working, or none is configured.
   */
  boolean isHealthySince(long sinceMillis) {
    return lastEvaluationMillis >= sinceMillis && notificationsDeliverable;
  }

  /** Evaluates every rule and starts sending notifications of changes. Blocks on database reads. */
  void evaluateRules(AlertContext context, long nowMillis, BooleanSupplier holdsMaintenanceLease) {
    if (lastEvaluationMillis == 0) {
      firstEvaluationMillis = nowMillis;
    }
    RuleEvaluation evaluation = startEvaluation(context, nowMillis);
    List<DestinationState> states = stateReader.readStates(evaluation);
    errorTracker.refresh();
    new DeliveryAlertRules(evaluation, states, errorTracker.getLatestErrors())
        .check(outcomeDeadlines.countMissingOutcomes(evaluation.computeCountCap()));
    context
        .sources()
        .values()
        .forEach(source ->
            new SourceAlertRules(evaluation, source, unsteadySilences, rejectionRepository)
                .check());
    reconciliationRules.check(evaluation);
    disabledEndpointsRule.check(evaluation);
    unroutedEventsRule.check(evaluation);
    unservedDeliveriesRule.check(evaluation, backlogStatistics.getCachedQueueCounts());
    nodeAlertRules.check(evaluation);
    checkRetentionLagAndDiskSpace(evaluation);
    firingAlerts = evaluation.getFiringAlerts();
    notificationsDeliverable = canDeliverNotifications(context.settings().channels(), states);
    lastEvaluationMillis = nowMillis;
    heldLeaseAtLastEvaluation = holdsMaintenanceLease.getAsBoolean();
    if (heldLeaseAtLastEvaluation) {
      notifier.notifyChanges(firingAlerts, context.settings(), nowMillis);
    }
  }

  /**
   * Starts an evaluation. An alert counts as already firing, which lowers the threshold of some
   * rules, only if the lease holder found it firing. Other nodes read that from the stored alerts.
   * The lease holder does not, because its writes are asynchronous, so the stored alerts can
   * include one that it has cleared.
   */
  private RuleEvaluation startEvaluation(AlertContext context, long nowMillis) {
    var firingSinceByKey = new HashMap<String, Long>();
    firingAlerts.forEach(
        alert -> firingSinceByKey.put(alert.formatKey(), alert.since().toEpochMilli()));
    Set<String> firingKeys = firingSinceByKey.keySet();
    if (!heldLeaseAtLastEvaluation) {
      Map<String, Long> storedSinceByKey =
          alertRepository.readAll().stream()
              .collect(
                  Collectors.toMap(
                      entry -> Alert.formatKey(entry.rule(), entry.subject()),
                      AlertRepository.FiringAlert::firingSince));
      firingSinceByKey.putAll(storedSinceByKey);
      firingKeys = storedSinceByKey.keySet();
    }
    return new RuleEvaluation(nowMillis, context, trafficRepository, firingSinceByKey, firingKeys);
  }

  private static boolean canDeliverNotifications(
      List<AlertChannel> channels, List<DestinationState> states) {
    List<String> failingNames =
        states.stream()
            .filter(state -> state.countFailedNotifications() > 0)
            .map(DestinationState::name)
            .toList();
    return channels.isEmpty()
        || channels.stream()
            .anyMatch(channel -> !failingNames.contains(channel.destination().name()));
  }

  private void checkRetentionLagAndDiskSpace(RuleEvaluation evaluation) {
    LastActivity lastRetentionRun = evaluation.findLastActivity(MetricScope.RETENTION);
    Duration lag =
        ofMillis(
            lastRetentionRun == null
                ? 0
                : Math.max(0, evaluation.nowMillis - lastRetentionRun.getIdleSince()));
    retentionLag = lag;
    evaluation.checkRule(
        AlertRule.RETENTION_LAG,
        null,
        // After downtime, retention lags until its first pass, so do not fire in the first minute.
        (ruleSettings, firing) ->
            lag.compareTo(ruleSettings.window()) < 0
                    || (!firing
                        && evaluation.nowMillis - firstEvaluationMillis < MetricScope.MINUTE_MILLIS)
                ? null
                : "Retention has not caught up for %s.".formatted(AgeFormat.format(lag)));
    Path dataDirectory = evaluation.context.dataDirectory();
    if (dataDirectory != null) {
      long freeBytes = dataDirectory.toFile().getUsableSpace();
      evaluation.checkRule(
          AlertRule.LOW_DISK,
          null,
          (ruleSettings, firing) ->
              freeBytes >= ruleSettings.threshold() * (firing ? 1.1 : 1)
                  ? null
                  : "The data directory's disk has %s free."
                      .formatted(CountFormat.format(freeBytes >> 20, "MB", "MB")));
    }
  }
}
