package dev.belay.bench;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.belay.testing.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The nodes, receiver and workloads on which {@link Fault}s act. One thread injects the faults. */
final class FaultRunDeployment implements AutoCloseable {
  /** Fails one attempt in five, so that an ordering bug appears within a few events. */
  static final DeliveryAuditLog.Responder FLAKY_RESPONDER =
      _ -> ThreadLocalRandom.current().nextInt(5) == 0 ? 500 : 200;

  /** Twice the documented time in which a pause reaches the other nodes. */
  private static final Duration PAUSE_PROPAGATION_DELAY = ofSeconds(2);

  interface Task {
    void run() throws Exception;
  }

  final BenchmarkEnvironment environment;
  final Set<FaultGroup> faultGroups;
  final RandomGenerator random;
  final SecretRotation secretRotation = new SecretRotation();
  final List<FaultRunNode> nodes = new ArrayList<>();
  final List<Integer> databasePorts = new ArrayList<>();
  final List<String> violations = new CopyOnWriteArrayList<>();

  /** Completes with a description of the first node exit that the run did not request. */
  final CompletableFuture<String> firstCrash = new CompletableFuture<>();

  /** The audit log of the main load's destination. */
  final DeliveryAuditLog appAuditLog = OrderedLoad.createAuditLog(secretRotation);

  final FaultWorkload orders = new FaultWorkload(this, "orders", 8, 1);
  final FaultWorkload fanOut = new FaultWorkload(this, "fan-out", 4, 50);
  final FaultWorkload maxBodies = new FaultWorkload(this, "max-bodies", 1, 10);
  final FaultWorkload batches = new FaultWorkload(this, "batches", 16, 1);
  // These events are sent concurrently, so each has its own key.
  final FaultWorkload compressed = new FaultWorkload(this, "compressed", Integer.MAX_VALUE, 1);
  final FaultRunReceiver receiver;

  private final ReadWriteLock requestLock = new ReentrantReadWriteLock(true);

  FaultRunDeployment(
      BenchmarkEnvironment environment, Set<FaultGroup> faultGroups, RandomGenerator random)
      throws IOException {
    this.environment = environment;
    this.faultGroups = faultGroups;
    this.random = random;
    this.receiver = new FaultRunReceiver(listAuditLogs());
    orders.setResponder(FLAKY_RESPONDER);
    if (usesPostgres()) {
      databasePorts.add(environment.getPostgres().getPort());
    }
    if (faultGroups.contains(FaultGroup.FAILOVER)) {
      databasePorts.add(BenchmarkEnvironment.findFreePort());
    }
    if (faultGroups.contains(FaultGroup.CLOCK)) {
      environment.env.putAll(ClockFaults.createFaketimeVariables());
    }
    for (int index = 0; index < (usesPostgres() ? 2 : 1); index++) {
      var node = new FaultRunNode(this);
      ClockFaults.writeClockOffset(node.getDirectory(), Duration.ZERO);
      node.writeConfiguration(_ -> {});
      nodes.add(node);
    }
  }

  boolean usesPostgres() {
    return environment.postgres != null;
  }

  List<FaultWorkload> listWorkloads() {
    return faultGroups.contains(FaultGroup.SIZES)
        ? List.of(orders, fanOut, maxBodies, batches, compressed)
        : List.of(orders);
  }

  List<DeliveryAuditLog> listAuditLogs() {
    return Stream.concat(
            Stream.of(appAuditLog),
            listWorkloads().stream().flatMap(workload -> workload.auditLogs.stream()))
        .toList();
  }

  FaultRunNode selectRandomNode() {
    return nodes.get(random.nextInt(nodes.size()));
  }

  RetryingSender createSender() {
    return new RetryingSender(
        nodes.stream().map(FaultRunNode::getPort).toList(), requestLock.readLock());
  }

  /** Runs {@code task} while no other thread has a webhook request open. */
  void runWithoutRequests(Task task) throws Exception {
    requestLock.writeLock().lockInterruptibly();
    try {
      task.run();
    } finally {
      requestLock.writeLock().unlock();
    }
  }

  void reloadAll(Consumer<NodeConfiguration> change) {
    nodes.forEach(node -> node.writeConfiguration(change));
    nodes.forEach(FaultRunNode::awaitReload);
  }

  /**
   * Pauses the destinations of {@code auditLogs}. An event that is first sent after this returns
   * must not arrive before {@link #resume}.
   */
  void pause(DeliveryAuditLog... auditLogs) throws InterruptedException {
    for (DeliveryAuditLog auditLog : auditLogs) {
      selectRandomNode()
          .post("/destinations/" + auditLog.destination + "/pause", "")
          .assertOkAndParseJson();
    }
    if (nodes.size() > 1) {
      Thread.sleep(PAUSE_PROPAGATION_DELAY);
    }
    Stream.of(auditLogs).forEach(DeliveryAuditLog::beginPause);
  }

  void resume(DeliveryAuditLog auditLog) {
    auditLog.endPause();
    selectRandomNode()
        .post("/destinations/" + auditLog.destination + "/resume", "")
        .assertOkAndParseJson();
  }

  /** Waits until the destination {@code orders} has no pending or held delivery. */
  void waitUntilOrdersDrained() {
    waitUntil(
        "the destination orders is drained", () -> !hasOrdersDeliveryInAnyState("pending", "held"));
  }

  /**
   * Returns whether the destination {@code orders} has a delivery in any of {@code states}. Uses
   * one query, because a delivery can change state between two queries.
   */
  boolean hasOrdersDeliveryInAnyState(String... states) {
    JsonNode deliveries =
        nodes
            .getFirst()
            .get("/deliveries?limit=200&destination=orders")
            .assertOkAndParseJson()
            .path("data");
    return !Collections.disjoint(deliveries.findValuesAsString("state"), List.of(states));
  }

  void waitUntil(String description, Callable<Boolean> condition) {
    Polling.createConditionFactory()
        .alias(description)
        .pollInterval(ofMillis(100))
        .ignoreException(UncheckedIOException.class)
        .until(condition);
  }

  @Override
  public void close() throws IOException {
    nodes.forEach(FaultRunNode::kill);
    receiver.close();
  }
}
