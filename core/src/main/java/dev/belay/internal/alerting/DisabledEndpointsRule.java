package dev.belay.internal.alerting;

import dev.belay.internal.store.monitoring.LastActivity;
import dev.belay.internal.tenant.EndpointAutoDisabler;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.SearchFilter;
import org.jspecify.annotations.Nullable;

/**
 * Fires when Belay has disabled tenants' endpoints and no destination is configured to be notified
 * of it.
 */
final class DisabledEndpointsRule {

  private static final SearchFilter EVENT_FILTER =
      SearchFilter.builder()
          .source(EndpointAutoDisabler.OPERATIONAL_EVENT_SOURCE)
          .type(EndpointAutoDisabler.DISABLED_EVENT_TYPE)
          .unrouted(true)
          .build();

  private final RecentEventCounter eventCounter;

  DisabledEndpointsRule(RecentEventCounter eventCounter) {
    this.eventCounter = eventCounter;
  }

  /** Evaluates the rule. Blocks on database reads. */
  void check(RuleEvaluation evaluation) {
    evaluation.checkRule(
        AlertRule.ENDPOINTS_DISABLED,
        null,
        (ruleSettings, _) -> describeDisabledEndpoints(evaluation, ruleSettings));
  }

  private @Nullable String describeDisabledEndpoints(
      RuleEvaluation evaluation, RuleSettings ruleSettings) {
    long windowStartMillis = evaluation.nowMillis - ruleSettings.window().toMillis();
    LastActivity lastActivity = evaluation.findLastActivity(MetricScope.TENANTS);
    if (lastActivity == null || lastActivity.updatedAt() < windowStartMillis) {
      return null;
    }
    long disabledCount = eventCounter.countEvents(evaluation, EVENT_FILTER, ruleSettings);
    return disabledCount <= ruleSettings.threshold()
        ? null
        : "Belay has disabled %s in the last %s, and no destination was notified."
            .formatted(
                evaluation.formatCappedCount(
                    disabledCount, "tenant's endpoint", "tenants' endpoints"),
                AgeFormat.format(ruleSettings.window()));
  }
}
