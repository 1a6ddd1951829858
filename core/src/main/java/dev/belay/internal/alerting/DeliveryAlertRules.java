package dev.belay.internal.alerting;

import dev.belay.internal.store.monitoring.LastActivity;
import dev.belay.internal.store.monitoring.TrafficMetric;
import dev.belay.internal.store.monitoring.TrafficValues;
import dev.belay.internal.text.CountFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.QueueId;
import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.MetricScope;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the alert rules about deliveries. An alert channel is checked only by the {@code
 * alert-channel} rule.
 */
record DeliveryAlertRules(
    RuleEvaluation evaluation,
    List<DestinationState> states,
    Map<String, DestinationError> lastErrors) {
  private static final int SUBWINDOW_COUNT = 4;

  /** With fewer attempts in the window, the success rate is not meaningful. */
  private static final int MIN_ATTEMPTS_FOR_RATE = 5;

  private static final int MAX_LISTED_DESTINATIONS = 5;

  void check(Map<String, Long> missingOutcomeCounts) {
    evaluation.checkRule(AlertRule.RETRY_BACKLOG, null, this::describeRetryBacklog);
    evaluation.checkRule(
        AlertRule.TENANTS_FAILING, null, (ruleSettings, _) -> describeFailingTenants(ruleSettings));
    evaluation.checkRule(
        AlertRule.MESSAGES_EXHAUSTED,
        null,
        (ruleSettings, _) -> describeExhaustedMessages(ruleSettings));
    for (DestinationState state : states) {
      String destinationName = state.name();
      if (new QueueId(destinationName).isAlertChannel()) {
        evaluation.checkRule(
            AlertRule.ALERT_CHANNEL, destinationName, (_, _) -> describeFailingChannel(state));
        continue;
      }
      evaluation.checkRule(
          AlertRule.DELIVERY_RATE,
          destinationName,
          (ruleSettings, firing) -> describeLowDeliveryRate(destinationName, ruleSettings, firing));
      evaluation.checkRule(
          AlertRule.DEAD_LETTERS,
          destinationName,
          (ruleSettings, _) -> describeDeadLetters(state, ruleSettings));
      evaluation.checkRule(
          AlertRule.NO_SUCCESS,
          destinationName,
          (ruleSettings, _) -> describeNoSuccess(state, ruleSettings));
      evaluation.checkRule(
          AlertRule.DESTINATION_UNREACHABLE,
          destinationName,
          (ruleSettings, _) -> describeUnreachable(state, ruleSettings));
      evaluation.checkRule(
          AlertRule.UNKNOWN_DESTINATION,
          destinationName,
          (_, _) -> describeUnknownDestination(state));
    }
    missingOutcomeCounts.forEach((destinationName, count) ->
        evaluation.checkRule(
            AlertRule.MISSING_OUTCOMES,
            destinationName,
            (ruleSettings, _) -> describeMissingOutcomes(destinationName, count, ruleSettings)));
  }

  /**
   * Clears at half the threshold, so that a backlog near the threshold does not make the alert
   * flap.
   */
  private @Nullable String describeRetryBacklog(RuleSettings ruleSettings, boolean firing) {
    List<DestinationState> failingStates =
        states.stream()
            .filter(state ->
                state.awaitingRetryCount() > 0 && !new QueueId(state.name()).isAlertChannel())
            .sorted(Comparator.comparingLong(DestinationState::awaitingRetryCount).reversed())
            .toList();
    long count = failingStates.stream().mapToLong(DestinationState::awaitingRetryCount).sum();
    return count <= (firing ? ruleSettings.threshold() / 2 : ruleSettings.threshold())
        ? null
        : "Waiting for a retry: %s, for %s%s."
            .formatted(
                evaluation.formatCappedCount(count, "delivery", "deliveries"),
                failingStates.stream()
                    .limit(MAX_LISTED_DESTINATIONS)
                    .map(DestinationState::name)
                    .collect(Collectors.joining(", ")),
                failingStates.size() > MAX_LISTED_DESTINATIONS ? " and others" : "");
  }

  /**
   * Returns a summary only if the success rate has been low since before the window began, so that
   * a single burst of failures does not trigger the alert.
   */
  private @Nullable String describeLowDeliveryRate(
      String destinationName, RuleSettings ruleSettings, boolean firing) {
    MetricScope scope = MetricScope.ofDestination(destinationName);
    TrafficValues windowTraffic = evaluation.readRecentTraffic(scope, ruleSettings.window());
    if (!isBelowThreshold(windowTraffic, ruleSettings)
        || (!firing && windowTraffic.getAttemptCount() < MIN_ATTEMPTS_FOR_RATE)) {
      return null;
    }
    Duration subwindow = ruleSettings.window().dividedBy(SUBWINDOW_COUNT);
    for (int i = 0; i <= (firing ? 0 : SUBWINDOW_COUNT); i++) {
      TrafficValues subwindowTraffic =
          evaluation.readTrafficBetween(
              scope, subwindow.multipliedBy(i + 1), subwindow.multipliedBy(i));
      if (!isBelowThreshold(subwindowTraffic, ruleSettings)
          && (subwindowTraffic.getAttemptCount() > 0 || i == SUBWINDOW_COUNT)) {
        return null;
      }
    }
    return String.format(
        Locale.ROOT,
        "%s accepted %.1f%% of %s in the last %s.",
        destinationName,
        Math.floor(
                1000.0
                    * windowTraffic.get(TrafficMetric.DELIVERED)
                    / windowTraffic.getAttemptCount())
            / 10,
        CountFormat.format(windowTraffic.getAttemptCount(), "attempt", "attempts"),
        AgeFormat.format(ruleSettings.window()));
  }

  private static boolean isBelowThreshold(TrafficValues traffic, RuleSettings ruleSettings) {
    return 100.0 * traffic.get(TrafficMetric.DELIVERED)
        < ruleSettings.threshold() * traffic.getAttemptCount();
  }

  private @Nullable String describeDeadLetters(DestinationState state, RuleSettings ruleSettings) {
    if (state.countDeadLetters() <= ruleSettings.threshold()) {
      return null;
    }
    String reason =
        state.samples().stream()
            .flatMap(sample -> Stream.ofNullable(sample.deadReason()))
            .findFirst()
            .map(text ->
                (state.countDeadLetters() == 1 ? ": " : ", such as: ")
                    + LogSanitizer.sanitize(text, 200))
            .orElse("");
    return "%s has %s%s."
        .formatted(
            state.name(),
            evaluation.formatCappedCount(state.countDeadLetters(), "dead letter", "dead letters"),
            reason);
  }

  private @Nullable String describeNoSuccess(DestinationState state, RuleSettings ruleSettings) {
    if (state.waitingSinceMillis() == null) {
      return null;
    }
    LastActivity lastActivity =
        evaluation.findLastActivity(MetricScope.ofDestination(state.name()));
    long lastSuccessMillis =
        lastActivity == null || lastActivity.lastSuccessAt() == null
            ? 0
            : lastActivity.lastSuccessAt();
    long stalledMillis =
        evaluation.nowMillis - Math.max(lastSuccessMillis, state.waitingSinceMillis());
    return stalledMillis < ruleSettings.window().toMillis()
        ? null
        : "%s has work waiting, and has accepted nothing for %s."
            .formatted(state.name(), AgeFormat.format(stalledMillis));
  }

  /**
   * Uses elapsed time instead of a failure count, because a destination with few ordering keys
   * makes few attempts.
   */
  private @Nullable String describeUnreachable(DestinationState state, RuleSettings ruleSettings) {
    DestinationError error = lastErrors.get(state.name());
    if (error == null || error.unreachableSince() == null || state.waitingSinceMillis() == null) {
      return null;
    }
    long outageMillis =
        evaluation.nowMillis
            - Math.max(error.unreachableSince().toEpochMilli(), state.waitingSinceMillis());
    return outageMillis < ruleSettings.window().toMillis()
        ? null
        : "%s has responded to no attempt for %s. The last error: %s."
            .formatted(state.name(), AgeFormat.format(outageMillis), error.message());
  }

  /**
   * Counts every delivery that the recommended {@code belay discard} command would match: those of
   * all partitions, including deliveries that are held behind their ordering key.
   */
  private @Nullable String describeUnknownDestination(DestinationState state) {
    long count = state.unconfiguredWaitingCount() + state.unconfiguredHeldCount();
    return count == 0
        ? null
        : "%s is not configured on any running node that delivers, and holds %s."
            .formatted(state.name(), evaluation.formatCappedCount(count, "delivery", "deliveries"));
  }

  private @Nullable String describeExhaustedMessages(RuleSettings ruleSettings) {
    long count =
        evaluation
            .readRecentTraffic(MetricScope.TENANTS, ruleSettings.window())
            .get(TrafficMetric.DEAD);
    return count <= ruleSettings.threshold()
        ? null
        : "Belay stopped retrying %s to tenants' endpoints in the last %s."
            .formatted(
                CountFormat.format(count, "delivery", "deliveries"),
                AgeFormat.format(ruleSettings.window()));
  }

  private @Nullable String describeMissingOutcomes(
      String destinationName, long count, RuleSettings ruleSettings) {
    return count <= ruleSettings.threshold()
            || !evaluation.context.mayRequireOutcomes(destinationName)
        ? null
        : "%s accepted %s with no business outcome in time."
            .formatted(
                destinationName, evaluation.formatCappedCount(count, "delivery", "deliveries"));
  }

  private @Nullable String describeFailingChannel(DestinationState state) {
    long undeliveredCount = state.countFailedNotifications();
    return undeliveredCount == 0
        ? null
        : "%s has not accepted %s."
            .formatted(
                state.name(),
                evaluation.formatCappedCount(undeliveredCount, "notification", "notifications"));
  }

  /**
   * Returns a summary only if no attempt to any endpoint succeeded. Some failing endpoints are
   * normal, but if all fail, the cause is probably Belay's network or configuration.
   */
  private @Nullable String describeFailingTenants(RuleSettings ruleSettings) {
    TrafficValues traffic =
        evaluation.readRecentTraffic(MetricScope.TENANTS, ruleSettings.window());
    return traffic.get(TrafficMetric.DELIVERED) > 0
            || traffic.get(TrafficMetric.FAILED) <= ruleSettings.threshold()
        ? null
        : "All %s at tenants' endpoints failed in the last %s."
            .formatted(
                CountFormat.format(traffic.get(TrafficMetric.FAILED), "attempt", "attempts"),
                AgeFormat.format(ruleSettings.window()));
  }
}
