package dev.belay.internal.alerting;

import dev.belay.internal.store.operations.QueueCounts;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.QueueId;
import dev.belay.model.operations.SearchFilter;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Fires when deliveries are due and no running node can deliver them. */
final class UnservedDeliveriesRule {
  private Map<String, Long> unservedSinceMillis = Map.of();

  /**
   * Evaluates the rule. Skips alert channels, and destinations that are not configured on any node,
   * because other rules cover both.
   */
  void check(RuleEvaluation evaluation, List<QueueCounts> backlog) {
    AlertContext context = evaluation.context;
    Map<String, Long> waitingCounts =
        backlog.stream()
            .filter(queueCounts -> !new QueueId(queueCounts.queueName()).isAlertChannel())
            .filter(queueCounts ->
                isDue(queueCounts, evaluation.nowMillis)
                    && !context.hasDeliveryNode(queueCounts.queueName()))
            .filter(queueCounts ->
                queueCounts.queueName().equals(SearchFilter.TENANTS)
                    || context.isConfiguredOnAnyNode(queueCounts.queueName()))
            .collect(
                Collectors.groupingBy(
                    queueCounts -> queueCounts.getDestinationName(),
                    Collectors.summingLong(QueueCounts::getBacklogSize)));
    var sinceMillisByDestination = new HashMap<String, Long>();
    waitingCounts.forEach((destinationName, count) -> {
      long startMillis =
          Math.min(
              evaluation.nowMillis,
              unservedSinceMillis.getOrDefault(destinationName, evaluation.nowMillis));
      sinceMillisByDestination.put(destinationName, startMillis);
      // The window prevents an alert during a rolling restart.
      evaluation.checkRule(
          AlertRule.UNSERVED_WORK,
          destinationName,
          (ruleSettings, firing) ->
              firing || evaluation.nowMillis - startMillis >= ruleSettings.window().toMillis()
                  ? describeUnserved(destinationName, count)
                  : null);
    });
    unservedSinceMillis = sinceMillisByDestination;
  }

  private static boolean isDue(QueueCounts queueCounts, long nowMillis) {
    Instant dueAt = queueCounts.firstDueAt();
    return dueAt != null && dueAt.toEpochMilli() <= nowMillis;
  }

  private static String describeUnserved(String destinationName, long count) {
    String deliveries = CountFormat.format(count, "delivery waits", "deliveries wait");
    return destinationName.equals(SearchFilter.TENANTS)
        ? "%s for tenants' endpoints, and no running node has an HTTP transport, the master-key and a role that delivers."
            .formatted(deliveries)
        : "%s for %s, and every running node that configures this destination has the role ingress."
            .formatted(deliveries, destinationName);
  }
}
