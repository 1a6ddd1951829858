package dev.belay.internal.alerting;

import dev.belay.internal.store.monitoring.LastActivity;
import dev.belay.internal.store.monitoring.TrafficRepository;
import dev.belay.internal.store.monitoring.TrafficValues;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.MetricScope;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One evaluation of the alert rules: caches the database reads that they share, and collects the
 * alerts that fire. Its reads block.
 */
final class RuleEvaluation {
  /** Counts stop at a cap, so that a large backlog costs no more to monitor than a small one. */
  private static final long MIN_COUNT_CAP = 1_000;

  private record TimeRange(long fromMillis, long toMillis) {}

  final long nowMillis;
  final AlertContext context;
  final TrafficRepository trafficRepository;

  private final Map<String, LastActivity> lastActivityByScope;
  private final Map<String, Long> firingSinceByKey;
  private final Set<String> firingKeys;
  private final Map<TimeRange, Map<String, TrafficValues>> trafficByRange = new HashMap<>();
  private final List<Alert> firingAlerts = new ArrayList<>();

  /**
   * Starts an evaluation at {@code nowMillis}.
   *
   * @param firingSinceByKey the start time, in epoch milliseconds, of each alert that fired in the
   *     previous evaluation
   * @param firingKeys the keys of the alerts that fired in the lease holder's previous evaluation
   */
  RuleEvaluation(
      long nowMillis,
      AlertContext context,
      TrafficRepository trafficRepository,
      Map<String, Long> firingSinceByKey,
      Set<String> firingKeys) {
    this.nowMillis = nowMillis;
    this.context = context;
    this.trafficRepository = trafficRepository;
    this.firingSinceByKey = firingSinceByKey;
    this.firingKeys = firingKeys;
    this.lastActivityByScope = trafficRepository.readLastActivities();
  }

  /**
   * Adds an alert for {@code subject} if {@code rule} is enabled and {@code condition} returns a
   * summary.
   */
  void checkRule(AlertRule rule, @Nullable String subject, Condition condition) {
    checkRule(rule, subject, "", condition);
  }

  /**
   * Adds an alert for {@code subject} if {@code rule} is enabled and {@code condition} returns a
   * summary.
   *
   * @param filterOptions command-line options, besides the time range, that limit the recommended
   *     commands to the events that were counted
   */
  void checkRule(
      AlertRule rule, @Nullable String subject, String filterOptions, Condition condition) {
    RuleSettings ruleSettings = context.settings().rules().get(rule);
    if (ruleSettings != null) {
      String key = Alert.formatKey(rule.toString(), subject);
      String summary = condition.describeViolation(ruleSettings, firingKeys.contains(key));
      if (summary != null) {
        String action =
            rule.formatAction(subject, filterOptions + formatTimeRangeOptions(ruleSettings));
        firingAlerts.add(
            new Alert(
                rule.toString(),
                subject,
                summary,
                action,
                Instant.ofEpochMilli(firingSinceByKey.getOrDefault(key, nowMillis))));
      }
    }
  }

  /** Returns the start of the rule's window, rounded down because traffic is counted per minute. */
  Instant getWindowStart(RuleSettings ruleSettings) {
    return Instant.ofEpochMilli(nowMillis)
        .minus(ruleSettings.window())
        .truncatedTo(ChronoUnit.MINUTES);
  }

  /**
   * Returns the {@code --since} and {@code --until} options as absolute times, so that a command
   * copied from a notification does not match events that arrived after the notification.
   */
  private String formatTimeRangeOptions(RuleSettings ruleSettings) {
    return (ruleSettings.window().isZero() ? "" : " --since " + getWindowStart(ruleSettings))
        + " --until "
        + Instant.ofEpochMilli(nowMillis);
  }

  List<Alert> getFiringAlerts() {
    return List.copyOf(firingAlerts);
  }

  @Nullable LastActivity findLastActivity(MetricScope scope) {
    return lastActivityByScope.get(scope.toStorageKey());
  }

  TrafficValues readRecentTraffic(MetricScope scope, Duration window) {
    return readTrafficBetween(scope, window, Duration.ZERO);
  }

  /** Returns the traffic from {@code startAge} ago until {@code endAge} ago, in whole minutes. */
  TrafficValues readTrafficBetween(MetricScope scope, Duration startAge, Duration endAge) {
    var range =
        new TimeRange(
            scope.truncateToPeriod(nowMillis - startAge.toMillis()),
            endAge.isZero()
                ? Long.MAX_VALUE
                : scope.truncateToPeriod(nowMillis - endAge.toMillis()));
    return trafficByRange
        .computeIfAbsent(
            range, _ -> trafficRepository.readTotals(range.fromMillis(), range.toMillis()))
        .getOrDefault(scope.toStorageKey(), TrafficValues.ZERO);
  }

  /**
   * Returns the value at which counting may stop, which is above the count threshold of every rule.
   */
  long computeCountCap() {
    return context.settings().rules().entrySet().stream()
        .filter(rule -> rule.getKey().getThresholdType() == AlertRule.ThresholdType.COUNT)
        .mapToLong(rule -> (long) rule.getValue().threshold() + 1)
        .reduce(MIN_COUNT_CAP, Math::max);
  }

  /** Formats {@code count}, prefixed with "at least" if it reached the cap. */
  String formatCappedCount(long count, String singular, String plural) {
    return (count >= computeCountCap() ? "at least " : "")
        + CountFormat.format(count, singular, plural);
  }

  interface Condition {
    /**
     * Returns a one-sentence alert summary, or null if the rule should not fire.
     *
     * @param firing whether the alert fired in the lease holder's previous evaluation
     */
    @Nullable String describeViolation(RuleSettings ruleSettings, boolean firing);
  }
}
