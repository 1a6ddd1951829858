package dev.belay.bench;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.belay.testing.Polling;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Injects faults into real servers under load, and verifies Belay's guarantees. See bench/faults.
 */
public final class FaultRun {
  private static final int MAX_RESIDENT_MEGABYTES = 512;

  /** The audit stops waiting when no event has arrived for this long. */
  private static final Duration DRAIN_TIMEOUT = ofSeconds(60);

  private final BenchmarkEnvironment.DatabaseEngine databaseEngine;
  private final int eventCount;
  private final List<Fault> faults;
  private final long seed;
  private final Map<String, Long> report = new LinkedHashMap<>();
  private volatile String phase = "startup";

  FaultRun(
      BenchmarkEnvironment.DatabaseEngine databaseEngine,
      int eventCount,
      List<Fault> faults,
      long seed) {
    this.databaseEngine = databaseEngine;
    this.eventCount = eventCount;
    this.faults = faults;
    this.seed = seed;
  }

  /**
   * Runs with these arguments: the database engine, the event count, the fault count, and
   * optionally a comma-separated list of fault groups or faults. The environment variables {@code
   * BELAY_JAR} and {@code SEED} select the jar and the seed.
   */
  public static void main(String[] args) throws Exception {
    var databaseEngine =
        BenchmarkEnvironment.DatabaseEngine.valueOf(args[0].toUpperCase(Locale.ROOT));
    List<Fault> selectedFaults = selectFaults(databaseEngine, args.length > 3 ? args[3] : "all");
    long seed = Long.parseLong(System.getenv().getOrDefault("SEED", "1"));
    var random = new SplittableRandom(seed);
    int faultCount = Integer.parseInt(args[2]);
    var faults = new ArrayList<Fault>();
    while (faults.size() < faultCount) {
      var cycle = new ArrayList<>(selectedFaults);
      Collections.shuffle(cycle, random);
      faults.addAll(cycle);
    }
    var faultRun =
        new FaultRun(
            databaseEngine, Integer.parseInt(args[1]), faults.subList(0, faultCount), seed);
    List<String> violations =
        faultRun.run(environment ->
            Optional.ofNullable(System.getenv("BELAY_JAR"))
                .map(Path::of)
                .ifPresent(environment::useJar));
    faultRun.report.forEach((name, count) -> System.out.printf("%-34s %,d%n", name, count));
    System.out.println(
        violations.isEmpty()
            ? "No guarantee was violated."
            : "VIOLATED: " + String.join("; ", violations));
    System.exit(violations.isEmpty() ? 0 : 1);
  }

  private static List<Fault> selectFaults(
      BenchmarkEnvironment.DatabaseEngine databaseEngine, String selection) {
    var selected = EnumSet.noneOf(Fault.class);
    for (String name : selection.toUpperCase(Locale.ROOT).replace('-', '_').split(",", -1)) {
      List<Fault> matches =
          Stream.of(Fault.values())
              .filter(fault -> List.of("ALL", fault.name(), fault.group.name()).contains(name))
              .toList();
      if (matches.isEmpty()) {
        throw new IllegalArgumentException(
            "%s is not one of %s or %s"
                .formatted(name, List.of(FaultGroup.values()), List.of(Fault.values())));
      }
      selected.addAll(matches);
    }
    selected.stream()
        .map(fault -> fault.group)
        .distinct()
        .forEach(group ->
            group
                .findSkipReason(databaseEngine)
                .ifPresent(reason -> System.out.printf("Skipping %s: %s.%n", group, reason)));
    selected.retainAll(Fault.listSupported(databaseEngine));
    if (selected.isEmpty()) {
      throw new IllegalArgumentException(
          "no fault of %s can run on %s".formatted(selection, databaseEngine));
    }
    return List.copyOf(selected);
  }

  /**
   * Runs the load and the faults, and returns the violations. A crash or a timeout ends the run
   * early.
   */
  List<String> run(Consumer<BenchmarkEnvironment> environmentCustomizer) throws Exception {
    Set<FaultGroup> faultGroups =
        faults.stream().map(fault -> fault.group).collect(Collectors.toSet());
    try (var environment = new BenchmarkEnvironment(databaseEngine)) {
      environment.useJar(BenchmarkEnvironment.BUILT_JAR);
      environmentCustomizer.accept(environment);
      try (var deployment =
          new FaultRunDeployment(environment, faultGroups, new SplittableRandom(seed))) {
        return collectViolations(deployment, runUntilFailure(deployment));
      }
    }
  }

  /**
   * Runs the load and the faults. Returns true if they completed, or false after a crash or an
   * exception.
   */
  private boolean runUntilFailure(FaultRunDeployment deployment) throws InterruptedException {
    var completed = new CompletableFuture<Boolean>();
    try (ExecutorService threadPool = Executors.newCachedThreadPool()) {
      Function<FaultRunDeployment.Task, Future<?>> taskSubmitter =
          task ->
              threadPool.submit(() -> {
                try {
                  task.run();
                } catch (Exception | AssertionError failure) {
                  if (!completed.isDone()) {
                    deployment.violations.add("aborted during %s: %s".formatted(phase, failure));
                    completed.complete(false);
                  }
                }
              });
      var _ =
          taskSubmitter.apply(() -> {
            runLoadAndFaults(deployment, taskSubmitter);
            completed.complete(true);
          });
      boolean reachedEnd =
          completed
              .applyToEither(deployment.firstCrash.thenApply(_ -> false), result -> result)
              .join();
      completed.complete(reachedEnd);
      threadPool.shutdownNow();
      return reachedEnd;
    }
  }

  private void runLoadAndFaults(
      FaultRunDeployment deployment, Function<FaultRunDeployment.Task, Future<?>> taskSubmitter)
      throws Exception {
    long startedAtNanos = System.nanoTime();
    deployment.nodes.forEach(FaultRunNode::start);
    var load = new OrderedLoad(deployment, eventCount);
    load.sendStuckEvents();
    List<Future<?>> senders =
        IntStream.range(0, OrderedLoad.SENDER_COUNT)
            .<Future<?>>mapToObj(index -> taskSubmitter.apply(() -> load.runSender(index)))
            .toList();
    int eventsPerFault = eventCount / (faults.size() + 1);
    for (int index = 0; index < faults.size(); index++) {
      // Half of each fault's events are sent at full speed before it. The rest are spread over its
      // duration.
      int startCount = index * eventsPerFault + eventsPerFault / 2;
      Polling.createConditionFactory()
          .alias("the load progresses")
          .atMost(ofMinutes(4))
          .until(() -> load.getSentCount() >= startCount);
      phase = "fault %d (%s)".formatted(index + 1, faults.get(index));
      System.out.printf(
          "%4d s  %s: sent=%d undelivered=%d%n",
          Duration.ofNanos(System.nanoTime() - startedAtNanos).toSeconds(),
          phase,
          load.getSentCount(),
          countUndelivered(deployment));
      recordPeakMemory(deployment);
      load.setThrottleLimit(startCount + eventsPerFault);
      faults.get(index).inject(deployment);
      load.removeThrottle();
      report.merge("faults", 1L, Long::sum);
    }
    phase = "the final drain";
    for (Future<?> sender : senders) {
      sender.get(4, TimeUnit.MINUTES);
    }
    awaitDrain(deployment);
    recordPeakMemory(deployment);
    report.put("seconds", Duration.ofNanos(System.nanoTime() - startedAtNanos).toSeconds());
  }

  /**
   * Waits until only the stuck key's deliveries are open, and records a violation if the number of
   * open deliveries is not {@code STUCK_EVENT_COUNT}.
   */
  private void awaitDrain(FaultRunDeployment deployment) throws InterruptedException {
    long undeliveredCount = -1;
    long openCount = -1;
    long deadlineNanos = System.nanoTime() + DRAIN_TIMEOUT.toNanos();
    // A delivery can change state between the per-state queries, so the count must match four times
    // in a row.
    for (int matchCount = 0; matchCount < 4 && System.nanoTime() < deadlineNanos; ) {
      Thread.sleep(250);
      long previousCount = undeliveredCount;
      undeliveredCount = countUndelivered(deployment);
      if (undeliveredCount != previousCount) {
        deadlineNanos = System.nanoTime() + DRAIN_TIMEOUT.toNanos();
      } else {
        openCount =
            Stream.of("pending", "held", "dead")
                .mapToInt(state -> deployment.nodes.getFirst().countDeliveries("state=" + state))
                .sum();
        matchCount = openCount <= OrderedLoad.STUCK_EVENT_COUNT ? matchCount + 1 : 0;
      }
    }
    report.put("open at the end", openCount);
    if (openCount != OrderedLoad.STUCK_EVENT_COUNT) {
      deployment.violations.add(
          "%d deliveries are open, expected the stuck key's %d"
              .formatted(openCount, OrderedLoad.STUCK_EVENT_COUNT));
    }
  }

  private List<String> collectViolations(FaultRunDeployment deployment, boolean reachedEnd) {
    List<DeliveryAuditLog> auditLogs = deployment.listAuditLogs();
    var counts = new LinkedHashMap<FaultRunMetric, Long>();
    for (FaultRunMetric metric : FaultRunMetric.values()) {
      counts.put(metric, auditLogs.stream().mapToLong(auditLog -> auditLog.getCount(metric)).sum());
    }
    var violations = new ArrayList<>(deployment.violations);
    if (deployment.firstCrash.isDone()) {
      counts.put(FaultRunMetric.CRASHES, 1L);
      System.out.printf("A node crashed during %s, with %s%n", phase, deployment.firstCrash.join());
    }
    report.put(
        "events of the main load", deployment.appAuditLog.getCount(FaultRunMetric.ACKNOWLEDGED));
    counts.forEach((metric, count) -> {
      // If the run was aborted, an event that has not arrived may be late rather than lost.
      boolean inconclusive = metric == FaultRunMetric.LOST && !reachedEnd;
      report.put(inconclusive ? "not yet delivered" : metric.getLabel(), count);
      if (metric.isViolation && count > 0 && !inconclusive) {
        violations.add(metric.getLabel());
      }
    });
    int maxInFlight =
        NodeConfiguration.CONCURRENCY
            * (deployment.faultGroups.contains(FaultGroup.CONFIGURATION)
                ? NodeConfiguration.MAX_SPREAD
                : 1);
    long maxRepeats =
        (long) faults.size() * maxInFlight
            + counts.getOrDefault(FaultRunMetric.DELIVERED_DURING_LAG, 0L);
    report.put("repeats allowed", maxRepeats);
    if (counts.getOrDefault(FaultRunMetric.REPEATED, 0L) > maxRepeats) {
      violations.add("repeated");
    }
    if (report.getOrDefault("peak resident MB", 0L) > MAX_RESIDENT_MEGABYTES) {
      violations.add("unbounded memory");
    }
    if (reachedEnd && !violations.isEmpty()) {
      auditLogs.stream()
          .flatMap(auditLog -> auditLog.listViolationExamples().stream())
          .limit(20)
          .forEach(System.out::println);
    }
    return violations;
  }

  private void recordPeakMemory(FaultRunDeployment deployment) throws IOException {
    for (FaultRunNode node : deployment.nodes) {
      report.merge("peak resident MB", node.readPeakRssMegabytes(), Math::max);
    }
  }

  private static long countUndelivered(FaultRunDeployment deployment) {
    return deployment.listAuditLogs().stream().mapToLong(DeliveryAuditLog::countUndelivered).sum();
  }
}
