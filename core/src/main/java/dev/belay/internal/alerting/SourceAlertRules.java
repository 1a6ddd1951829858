package dev.belay.internal.alerting;

import static java.time.Duration.ofDays;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.signature.RejectionReason;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.internal.store.monitoring.LastActivity;
import dev.belay.internal.store.monitoring.TrafficMetric;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.Rejection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the alert rules about the incoming requests of one source.
 *
 * @param unsteadySilences by source, a silence that did not follow steady traffic. It outlives the
 *     evaluation, so that an idle source needs no query in later evaluations.
 */
record SourceAlertRules(
    RuleEvaluation evaluation,
    SourceDefinition source,
    Map<String, Silence> unsteadySilences,
    RejectionRepository rejections) {
  record Silence(long idleSinceMillis, long windowMillis) {}

  /**
   * Traffic is steady if this many consecutive windows each had at least {@code MIN_STEADY_EVENTS}
   * events.
   */
  private static final int STEADY_WINDOW_COUNT = 4;

  private static final int MIN_STEADY_EVENTS = 5;

  /** Fewer consecutive 401 responses could come from an unrelated client, such as a scanner. */
  private static final int MIN_CONSECUTIVE_REJECTIONS = 3;

  private static final int SAMPLED_REJECTION_COUNT = 5;
  private static final int SPIKE_FACTOR = 10;
  private static final int BASELINE_WINDOW_COUNT = 12;
  private static final long DAY_MILLIS = ofDays(1).toMillis();

  void check() {
    evaluation.checkRule(AlertRule.SOURCE_SILENT, source.name(), this::describeSilence);
    evaluation.checkRule(
        AlertRule.SIGNATURE_FAILURES, source.name(), this::describeSignatureFailures);
    checkMetricThreshold(
        AlertRule.CONFLICTS,
        TrafficMetric.CONFLICTS,
        "had %s with a known id and a different body",
        "request");
    checkMetricThreshold(
        AlertRule.UNAVAILABLE, TrafficMetric.UNAVAILABLE, "rejected %s with 503", "request");
    if (!source.destinationNames().isEmpty()) {
      checkMetricThreshold(
          AlertRule.UNREADABLE_TYPE,
          TrafficMetric.UNTYPED,
          "did not route %s with an unreadable type",
          "event");
    }
  }

  private void checkMetricThreshold(
      AlertRule rule, TrafficMetric metric, String summaryTemplate, String countedNoun) {
    evaluation.checkRule(
        rule,
        source.name(),
        (ruleSettings, _) -> {
          long count = evaluation.readRecentTraffic(getScope(), ruleSettings.window()).get(metric);
          return count <= ruleSettings.threshold()
              ? null
              : "%s %s in the last %s."
                  .formatted(
                      source.name(),
                      summaryTemplate.replace(
                          "%s", CountFormat.format(count, countedNoun, countedNoun + "s")),
                      AgeFormat.format(ruleSettings.window()));
        });
  }

  private @Nullable String describeSilence(RuleSettings ruleSettings, boolean firing) {
    Duration maxSilence = source.expectedTraffic().maxSilence();
    long windowMillis =
        (maxSilence == null || maxSilence.isZero() ? ruleSettings.window() : maxSilence).toMillis();
    LastActivity lastActivity = evaluation.findLastActivity(getScope());
    if (lastActivity == null
        || evaluation.nowMillis - lastActivity.getIdleSince() < windowMillis
        || source.expectedTraffic().irregular()) {
      return null;
    }
    return maxSilence != null
            || firing
            || (wasSteady(lastActivity, windowMillis)
                && !wasIdleYesterday(lastActivity, windowMillis))
        ? "%s has received nothing for %s."
            .formatted(
                source.name(), AgeFormat.format(evaluation.nowMillis - lastActivity.getIdleSince()))
        : null;
  }

  private boolean wasSteady(LastActivity lastActivity, long windowMillis) {
    var silence = new Silence(lastActivity.getIdleSince(), windowMillis);
    if (!silence.equals(unsteadySilences.get(source.name()))
        && hasSteadyTraffic(lastActivity, windowMillis)) {
      return true;
    }
    unsteadySilences.put(source.name(), silence);
    return false;
  }

  private boolean hasSteadyTraffic(LastActivity lastActivity, long windowMillis) {
    long stepMillis = Math.max(MetricScope.MINUTE_MILLIS, windowMillis);
    long endMillis =
        getScope().truncateToPeriod(lastActivity.getIdleSince()) + MetricScope.MINUTE_MILLIS;
    return evaluation
            .trafficRepository
            .readTimeSeries(
                getScope().toStorageKey(),
                endMillis - STEADY_WINDOW_COUNT * stepMillis,
                endMillis,
                stepMillis)
            .values()
            .stream()
            .filter(traffic -> traffic.get(TrafficMetric.RECEIVED) >= MIN_STEADY_EVENTS)
            .count()
        == STEADY_WINDOW_COUNT;
  }

  /**
   * Returns whether the source was also idle at this time yesterday, which suggests a daily pattern
   * and not an outage.
   */
  private boolean wasIdleYesterday(LastActivity lastActivity, long windowMillis) {
    long fromMillis = evaluation.nowMillis - DAY_MILLIS - windowMillis;
    return lastActivity.knownSince() < fromMillis
        && evaluation.nowMillis - lastActivity.getIdleSince() < DAY_MILLIS
        && evaluation
            .trafficRepository
            .readTimeSeries(
                getScope().toStorageKey(), fromMillis, fromMillis + windowMillis, windowMillis)
            .values()
            .stream()
            .allMatch(traffic -> traffic.get(TrafficMetric.RECEIVED) < MIN_STEADY_EVENTS);
  }

  private @Nullable String describeSignatureFailures(RuleSettings ruleSettings, boolean firing) {
    String summary = describeUnauthorizedRequests(ruleSettings, firing);
    return summary == null ? null : summary + describeStaleTimestamps();
  }

  /**
   * Returns the detail of the latest stale timestamp, if most of the latest 401 responses had that
   * cause, or else an empty string. Their signatures were valid, so the secret is not at fault.
   */
  private String describeStaleTimestamps() {
    List<Rejection> unauthorized =
        rejections
            .listRejections(source.name(), PageRequest.first(SAMPLED_REJECTION_COUNT))
            .data()
            .stream()
            .filter(rejection -> rejection.status() == 401)
            .toList();
    List<Rejection> stale =
        unauthorized.stream()
            .filter(rejection -> rejection.cause().equals(RejectionReason.STALE_TIMESTAMP))
            .toList();
    return stale.size() * 2 > unauthorized.size()
        ? " The latest were signed correctly, but " + stale.getFirst().detail()
        : "";
  }

  private @Nullable String describeUnauthorizedRequests(RuleSettings ruleSettings, boolean firing) {
    LastActivity lastActivity = evaluation.findLastActivity(getScope());
    if (lastActivity != null
        && lastActivity.lastSuccessAt() != null
        && lastActivity.unauthorizedCount() >= MIN_CONSECUTIVE_REJECTIONS
        && evaluation.nowMillis - lastActivity.updatedAt() < DAY_MILLIS) {
      return "%s used to work, but signature verification failed for all of its last %s."
          .formatted(
              source.name(),
              CountFormat.format(lastActivity.unauthorizedCount(), "request", "requests"));
    }
    Duration window = ruleSettings.window();
    long recentCount =
        evaluation.readRecentTraffic(getScope(), window).get(TrafficMetric.UNAUTHORIZED);
    if (recentCount <= ruleSettings.threshold()) {
      return null;
    }
    long baselineCount =
        evaluation
            .readTrafficBetween(getScope(), window.multipliedBy(BASELINE_WINDOW_COUNT + 1), window)
            .get(TrafficMetric.UNAUTHORIZED);
    // While the alert fires, the failures that triggered it raise the baseline, so skip the
    // baseline comparison, which would clear the alert.
    return firing || recentCount * BASELINE_WINDOW_COUNT >= SPIKE_FACTOR * baselineCount
        ? "%s rejected %s with an invalid signature or timestamp in the last %s, compared with %d in the %s before."
            .formatted(
                source.name(),
                CountFormat.format(recentCount, "request", "requests"),
                AgeFormat.format(window),
                baselineCount,
                AgeFormat.format(window.multipliedBy(BASELINE_WINDOW_COUNT)))
        : null;
  }

  private MetricScope getScope() {
    return MetricScope.ofSource(source.name());
  }
}
