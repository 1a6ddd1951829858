package dev.belay.bench;

/** Faults that run operator actions concurrently with delivery and with a short retention. */
final class OperationFaults {
  private static final String REPLAY_REQUEST_FORMAT =
      "{\"destination\":\"orders\",\"reason\":\"fault run\"%s}";

  private OperationFaults() {}

  static void pauseAndResumeDestinations(FaultRunDeployment deployment) throws Exception {
    deployment.pause(deployment.appAuditLog, deployment.orders.getFirstAuditLog());
    deployment.orders.sendEvents(8);
    if (deployment.random.nextInt(3) == 0) {
      FaultRunNode node = deployment.selectRandomNode();
      node.terminate();
      node.start();
    }
    Thread.sleep(500);
    deployment.resume(deployment.appAuditLog);
    deployment.resume(deployment.orders.getFirstAuditLog());
  }

  /**
   * Creates dead letters and replays them. With two nodes, the replay is requested on a node whose
   * configuration lacks the destination.
   */
  static void replayDeadLetters(FaultRunDeployment deployment) throws Exception {
    createDeadLetters(deployment);
    FaultRunNode node = deployment.selectRandomNode();
    boolean hasOtherNode = deployment.nodes.size() > 1;
    if (hasOtherNode) {
      node.reload(configuration -> configuration.removedSource = deployment.orders.name);
    }
    node.post("/replays", REPLAY_REQUEST_FORMAT.formatted("")).assertOkAndParseJson();
    if (hasOtherNode) {
      node.reload(configuration -> configuration.removedSource = "");
    }
  }

  /**
   * Replays delivered events while retention is deleting them. Retention may delete an event first,
   * but each delivery that the replay counts must arrive.
   */
  static void replayDuringRetention(FaultRunDeployment deployment) throws Exception {
    DeliveryAuditLog auditLog = deployment.orders.getFirstAuditLog();
    deployment.orders.sendEvents(32);
    deployment.waitUntilOrdersDrained();
    Thread.sleep(NodeConfiguration.SHORT_RETENTION.minusMillis(deployment.random.nextInt(800)));
    int countBefore = auditLog.getReplayCount();
    String request = REPLAY_REQUEST_FORMAT.formatted(",\"state\":\"delivered\"");
    int expectedCount =
        deployment
            .selectRandomNode()
            .post("/replays", request)
            .assertOkAndParseJson()
            .path("done")
            .asInt();
    deployment.waitUntilOrdersDrained();
    int actualCount = auditLog.getReplayCount() - countBefore;
    if (actualCount < expectedCount) {
      deployment.violations.add(
          "a replay queued %d deliveries, but %d arrived".formatted(expectedCount, actualCount));
    }
  }

  /**
   * Discards the newest delivery while its attempt is in flight, and lets retention delete its
   * event. SQLite can then reuse the event's sequence number before the attempt's result arrives.
   */
  static void discardDeliveryDuringAttempt(FaultRunDeployment deployment) throws Exception {
    FaultWorkload orders = deployment.orders;
    DeliveryAuditLog auditLog = orders.getFirstAuditLog();
    FaultRunNode node = deployment.selectRandomNode();
    deployment.waitUntilOrdersDrained();
    auditLog.setResponder(_ -> 200);
    auditLog.holdResponses();
    deployment.runWithoutRequests(() -> {
      orders.sendSmallEvent();
      int discardedSerial = orders.getNextSerial();
      String id = orders.sendSmallEvent();
      deployment.waitUntil(
          "the attempt to discard arrives", () -> auditLog.isDelivered(discardedSerial));
      node.post(
              "/discards",
              "{\"event_id\":\"%s\",\"state\":\"pending\",\"reason\":\"fault run\"}".formatted(id))
          .assertOkAndParseJson();
      // Retention deletes in sequence order, so under load it may not reach the event in time.
      long deadlineNanos =
          System.nanoTime() + NodeConfiguration.SHORT_RETENTION.multipliedBy(2).toNanos();
      deployment.waitUntil(
          "retention runs",
          () -> node.get("/events/" + id).getStatus() == 404 || System.nanoTime() > deadlineNanos);
      node.post("/destinations/orders/pause", "").assertOkAndParseJson();
      orders.sendSmallEvent();
    });
    auditLog.setResponder(FaultRunDeployment.FLAKY_RESPONDER);
    auditLog.releaseResponses();
    orders.sendEvents(24);
    deployment.resume(auditLog);
    discardHeldDeliveries(deployment);
  }

  /** Discards one key's held deliveries while the key is being delivered. */
  private static void discardHeldDeliveries(FaultRunDeployment deployment) throws Exception {
    FaultWorkload orders = deployment.orders;
    DeliveryAuditLog auditLog = orders.getFirstAuditLog();
    long missingBefore = auditLog.getCount(FaultRunMetric.DISCARDED);
    int key = deployment.random.nextInt(orders.keyCount);
    auditLog.markDiscarded(key);
    String request =
        "{\"destination\":\"orders\",\"key\":\"k%d\",\"state\":\"held\",\"reason\":\"fault run\"}"
            .formatted(key);
    int discardedCount =
        deployment
            .selectRandomNode()
            .post("/discards", request)
            .assertOkAndParseJson()
            .path("done")
            .asInt();
    orders.sendEvents(16);
    deployment.waitUntilOrdersDrained();
    long missingCount = auditLog.getCount(FaultRunMetric.DISCARDED) - missingBefore;
    if (missingCount > discardedCount) {
      deployment.violations.add(
          "a discard matched %d deliveries, but %d are missing"
              .formatted(discardedCount, missingCount));
    }
  }

  /**
   * Cancels a running replay. If the destination is paused, nothing is sent, so every replayed
   * delivery must become a dead letter again.
   */
  static void cancelReplay(FaultRunDeployment deployment) throws Exception {
    int deadCount = createDeadLetters(deployment);
    boolean paused = deployment.random.nextInt(4) > 0;
    if (paused) {
      deployment.pause(deployment.orders.getFirstAuditLog());
    }
    String request = REPLAY_REQUEST_FORMAT.formatted(",\"rate\":\"1/s\"");
    String id =
        deployment
            .selectRandomNode()
            .post("/replays", request)
            .assertOkAndParseJson()
            .path("id")
            .asString();
    Thread.sleep(deployment.random.nextInt(1_200));
    FaultRunNode node = deployment.selectRandomNode();
    int status = node.post("/actions/" + id + "/cancel", "").getStatus();
    if (status != 200) {
      deployment.violations.add("cancelling a running replay gave status " + status);
    } else if (paused) {
      deployment.waitUntil(
          "the cancelled deliveries are dead again",
          () -> node.countDeliveries("destination=orders&state=dead") == deadCount);
    }
    if (paused) {
      deployment.resume(deployment.orders.getFirstAuditLog());
    }
    deployment.waitUntil(
        "the dead letters are replayed",
        () -> {
          node.post("/replays", REPLAY_REQUEST_FORMAT.formatted("")).assertOkAndParseJson();
          return !deployment.hasOrdersDeliveryInAnyState("pending", "held", "dead");
        });
  }

  /**
   * Creates a dead letter for each key, which blocks two later events. Returns the number of dead
   * letters.
   */
  private static int createDeadLetters(FaultRunDeployment deployment) throws Exception {
    FaultWorkload orders = deployment.orders;
    deployment.waitUntilOrdersDrained();
    orders.getFirstAuditLog().setResponder(_ -> 422);
    orders.sendEvents(3 * orders.keyCount);
    FaultRunNode node = deployment.nodes.getFirst();
    deployment.waitUntil(
        "each key has a dead letter",
        () -> node.countDeliveries("destination=orders&state=dead") == orders.keyCount);
    orders.getFirstAuditLog().setResponder(FaultRunDeployment.FLAKY_RESPONDER);
    return orders.keyCount;
  }
}
