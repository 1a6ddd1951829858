package dev.belay.bench;

import static java.time.Duration.ofSeconds;

import dev.belay.harness.TestConfig;
import dev.belay.testing.RestartablePostgres;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** The settings of one node that faults change. Formats them as belay.yaml. */
final class NodeConfiguration {
  static final String STRIPE_SOURCE = "stripe";
  static final String APP_DESTINATION = "app";
  static final int CONCURRENCY = 64;
  static final int MAX_SPREAD = 3;
  static final Duration SHORT_RETENTION = ofSeconds(2);

  /** The last delay keeps the failing key's first event from being retried throughout the run. */
  private static final String APP_RETRY_SCHEDULE = "[" + "20ms, ".repeat(8) + "1h]";

  String appDestinationName = APP_DESTINATION;
  int spread = 1;
  boolean ordersOrdered = true;
  List<Integer> secretVersions = List.of(0);

  /**
   * The name of a source that is omitted from the YAML together with its destinations, or an empty
   * string.
   */
  String removedSource = "";

  /**
   * Incremented on each change. The YAML has a source named {@code revision-N}, so a request to
   * that source shows whether the node has applied revision N.
   */
  int revision;

  String formatYaml(FaultRunDeployment deployment, BenchmarkEnvironment.Node node) {
    String sourceSecrets =
        secretVersions.stream().map(SecretRotation::getSourceSecret).toList().toString();
    String destinationSecrets =
        secretVersions.stream().map(SecretRotation::getDestinationSecret).toList().toString();
    String url = "http://127.0.0.1:" + deployment.receiver.getPort() + "/";
    var sources = new StringBuilder("  revision-%d: {provider: none}\n".formatted(revision));
    var destinations = new StringBuilder();
    if (!removedSource.equals(STRIPE_SOURCE)) {
      // Senders do not share a node's clock steps, so timestamps are not checked.
      sources.append(
          "  stripe: {provider: stripe, secret: %s, tolerance: off, to: [%s]}\n"
              .formatted(sourceSecrets, appDestinationName));
      destinations.append(
          "  %s: {url: '%s', concurrency: %d, ordered: true, spread: %d, retry: %s, secret: %s}\n"
              .formatted(
                  appDestinationName,
                  url + APP_DESTINATION,
                  CONCURRENCY,
                  spread,
                  APP_RETRY_SCHEDULE,
                  destinationSecrets));
    }
    for (FaultWorkload workload : deployment.listWorkloads()) {
      if (workload.name.equals(removedSource)) {
        continue;
      }
      boolean isOrders = workload.equals(deployment.orders);
      List<String> destinationNames =
          workload.auditLogs.stream().map(auditLog -> auditLog.destination).toList();
      sources.append(
          "  %s: {provider: github, secret: %s, id: /id, key: /key, to: %s%s}\n"
              .formatted(
                  workload.name,
                  sourceSecrets,
                  destinationNames,
                  workload.equals(deployment.batches) ? ", batch: /" : ""));
      for (DeliveryAuditLog auditLog : workload.auditLogs) {
        destinations.append(
            "  %s: {url: '%s', ordered: %s, timeout: 1m, retry: %s}\n"
                .formatted(
                    auditLog.destination,
                    url + auditLog.destination,
                    isOrders ? ordersOrdered : auditLog.ordered,
                    isOrders
                        ? Collections.nCopies(1_000, "100ms")
                        : Collections.nCopies(60, "3s")));
      }
    }
    return formatTopLevelKeys(deployment, node)
        + "sources:\n"
        + sources
        + "destinations:\n"
        + destinations;
  }

  private static String formatTopLevelKeys(
      FaultRunDeployment deployment, BenchmarkEnvironment.Node node) {
    String yaml =
        "listen: 127.0.0.1:%d\nadmin: {listen: 127.0.0.1:%d, token: %s}\n"
            .formatted(node.port, node.adminPort, TestConfig.ADMIN_TOKEN);
    if (deployment.usesPostgres()) {
      String hosts =
          deployment.databasePorts.stream()
              .map(port -> "127.0.0.1:" + port)
              .collect(Collectors.joining(","));
      yaml +=
          "database: postgres://app:%s@%s/app\nmaster-key: %s=\n"
              .formatted(RestartablePostgres.PASSWORD, hosts, "A".repeat(43));
    }
    if (deployment.faultGroups.contains(FaultGroup.OPERATIONS)) {
      yaml += "retention: %ds\n".formatted(SHORT_RETENTION.toSeconds());
    }
    return yaml;
  }
}
