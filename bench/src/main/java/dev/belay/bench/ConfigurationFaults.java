package dev.belay.bench;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.List;

/**
 * Faults that reload the configuration under load. Nodes reload one at a time, so their
 * configurations differ temporarily.
 */
final class ConfigurationFaults {
  /** Longer than the documented delay of a reload. */
  private static final Duration RELOAD_DELAY = ofSeconds(2);

  private ConfigurationFaults() {}

  /**
   * Changes the partition count. Half of the changes happen during a pause, which must also apply
   * to the new partitions.
   */
  static void changeSpread(FaultRunDeployment deployment) throws Exception {
    int currentSpread = deployment.selectRandomNode().configuration.spread;
    int spread =
        1
            + (currentSpread + deployment.random.nextInt(NodeConfiguration.MAX_SPREAD - 1))
                % NodeConfiguration.MAX_SPREAD;
    boolean paused = deployment.random.nextBoolean();
    if (paused) {
      deployment.pause(deployment.appAuditLog);
    }
    for (FaultRunNode node : deployment.nodes) {
      node.reload(configuration -> configuration.spread = spread);
    }
    if (paused) {
      Thread.sleep(300);
      deployment.resume(deployment.appAuditLog);
    }
  }

  /**
   * Renames the main destination on one node, and then restores the name. The node may reject the
   * rename; if the node applies it, no event may be lost or reordered.
   */
  static void renameDestination(FaultRunDeployment deployment) throws Exception {
    FaultRunNode node = deployment.selectRandomNode();
    node.writeConfiguration(configuration -> configuration.appDestinationName = "renamed");
    Thread.sleep(RELOAD_DELAY);
    node.reload(
        configuration -> configuration.appDestinationName = NodeConfiguration.APP_DESTINATION);
  }

  /** Removes the main source and destination from every node, and then restores them. */
  static void removeDestination(FaultRunDeployment deployment) throws Exception {
    for (FaultRunNode node : deployment.nodes) {
      node.reload(configuration -> configuration.removedSource = NodeConfiguration.STRIPE_SOURCE);
    }
    deployment.reloadAll(configuration -> configuration.removedSource = "");
  }

  /**
   * Turns {@code ordered} off on one node, and then on again. Events that are sent in between may
   * arrive in any order.
   */
  static void toggleOrdered(FaultRunDeployment deployment) throws Exception {
    DeliveryAuditLog auditLog = deployment.orders.getFirstAuditLog();
    deployment.waitUntilOrdersDrained();
    auditLog.setOrderRequired(false);
    FaultRunNode node = deployment.selectRandomNode();
    node.reload(configuration -> configuration.ordersOrdered = false);
    deployment.orders.sendEvents(24);
    auditLog.setResponder(_ -> 500);
    deployment.orders.sendEvents(4);
    node.reload(configuration -> configuration.ordersOrdered = true);
    auditLog.setOrderRequired(true);
    deployment.orders.sendEvents(8);
    auditLog.setResponder(FaultRunDeployment.FLAKY_RESPONDER);
    deployment.orders.sendEvents(24);
  }

  /**
   * Rotates the source and destination secrets. Events that wait during the rotation must arrive
   * signed with the new secrets.
   */
  static void rotateSecrets(FaultRunDeployment deployment) throws Exception {
    SecretRotation secrets = deployment.secretRotation;
    int oldVersion = secrets.getCurrentVersion();
    deployment.waitUntilOrdersDrained();
    deployment.selectRandomNode().post("/destinations/orders/pause", "").assertOkAndParseJson();
    deployment.orders.sendEvents(16);
    deployment.reloadAll(
        configuration -> configuration.secretVersions = List.of(oldVersion + 1, oldVersion));
    deployment.runWithoutRequests(secrets::beginRotation);
    for (FaultRunNode node : deployment.nodes) {
      node.reload(configuration -> configuration.secretVersions = List.of(oldVersion + 1));
    }
    secrets.endRotation();
    deployment.resume(deployment.orders.getFirstAuditLog());
    deployment.waitUntilOrdersDrained();
  }
}
