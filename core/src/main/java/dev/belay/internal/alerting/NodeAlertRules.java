package dev.belay.internal.alerting;

import dev.belay.internal.store.monitoring.NodeAlertRepository;
import dev.belay.internal.text.CountFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Evaluates the alert rules about a node's own state. A node publishes its failures in the
 * database, because another node may be the one that sends notifications.
 */
final class NodeAlertRules {
  private static final List<AlertRule> RULES =
      List.of(AlertRule.CONFIG_RELOAD_FAILED, AlertRule.MASTER_KEY);
  private static final long RENEW_INTERVAL_MILLIS = 10_000;
  private static final long EXPIRY_MILLIS = 30_000;

  private final String nodeId = UUID.randomUUID().toString();
  private final NodeAlertRepository repository;
  private CompletableFuture<?> pendingWrite = CompletableFuture.completedFuture(null);
  private volatile Map<AlertRule, String> publishedErrors = Map.of();
  private volatile long lastPublishMillis;
  private boolean stopped;

  NodeAlertRules(NodeAlertRepository repository) {
    this.repository = repository;
  }

  /** Publishes this node's errors and evaluates those of all nodes. Blocks for one read. */
  void check(RuleEvaluation evaluation) {
    Map<AlertRule, String> localErrors = evaluation.context.nodeErrors();
    publishIfDue(localErrors, evaluation.nowMillis);
    List<NodeAlertRepository.NodeAlert> remoteEntries =
        repository.readOtherNodesAlerts(nodeId, evaluation.nowMillis);
    for (AlertRule rule : RULES) {
      var summaries = new ArrayList<String>();
      Optional.ofNullable(localErrors.get(rule)).ifPresent(summaries::add);
      remoteEntries.stream()
          .filter(entry -> entry.rule().equals(rule.toString()))
          .forEach(entry -> summaries.add(entry.summary()));
      if (!summaries.isEmpty()) {
        String prefix =
            remoteEntries.isEmpty()
                ? ""
                : "On " + CountFormat.format(summaries.size(), "node", "nodes") + ": ";
        evaluation.checkRule(rule, null, (_, _) -> prefix + summaries.getFirst());
      }
    }
  }

  /**
   * Stops publishing and deletes this node's stored alerts, so that they clear when the node stops.
   */
  synchronized CompletableFuture<?> stopAndDeleteAlerts(long nowMillis) {
    stopped = true;
    return publishedErrors.isEmpty() && pendingWrite.isDone()
        ? CompletableFuture.completedFuture(null)
        : publish(Map.of(), nowMillis);
  }

  private synchronized void publishIfDue(Map<AlertRule, String> localErrors, long nowMillis) {
    boolean renewalDue =
        !localErrors.isEmpty() && Math.abs(nowMillis - lastPublishMillis) >= RENEW_INTERVAL_MILLIS;
    if (!stopped && pendingWrite.isDone() && (renewalDue || !localErrors.equals(publishedErrors))) {
      pendingWrite = publish(localErrors, nowMillis);
    }
  }

  private CompletableFuture<?> publish(Map<AlertRule, String> summaries, long nowMillis) {
    Map<String, String> summaryByRule =
        summaries.entrySet().stream()
            .collect(Collectors.toMap(entry -> entry.getKey().toString(), Map.Entry::getValue));
    return repository
        .replaceAlerts(nodeId, summaryByRule, nowMillis, nowMillis + EXPIRY_MILLIS)
        .thenRun(() -> {
          publishedErrors = summaries;
          lastPublishMillis = nowMillis;
        });
  }
}
