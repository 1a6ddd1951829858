package dev.belay.bench;

import static java.util.Objects.requireNonNull;

import dev.belay.harness.BelayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Compares this build's throughput and startup time with those of the jar in {@code
 * BENCH_OTHER_JAR}, which {@code BENCH_OTHER_LAUNCHER} starts if it is set. Two servers get short,
 * alternating phases, so that a drift in the machine's speed affects both equally. Each is
 * suspended during the other's phases, so that its JIT compilation and background tasks count
 * toward its own time. Each round starts new servers, because two processes of one jar can differ
 * by 10%.
 */
final class JarComparison {
  private static final int ROUND_COUNT = Integer.getInteger("rounds", 5);
  private static final int WARMUP_PHASE_COUNT = 15;
  private static final int PHASE_COUNT = 15;
  private static final int RESTART_COUNT = 21;
  private static final int CONNECTION_COUNT = 64;
  private static final int KEY_COUNT = 1_000;
  private static final int TENANT_COUNT = 1_000;

  private enum Scenario {
    SMALL(1_024, 2_000),
    ORDERED(1_024, 2_000),
    LARGE(16_384, 800),
    GITHUB(1_024, 2_000),
    SCHEMA(1_024, 1_000),
    TENANTS(1_024, 2_000);

    final int bodyBytes;
    final int phaseEventCount;

    Scenario(int bodyBytes, int phaseEventCount) {
      this.bodyBytes = bodyBytes;
      this.phaseEventCount = phaseEventCount;
    }
  }

  private record Build(Path jar, Path launcher) {
    static final Build CURRENT =
        new Build(BenchmarkEnvironment.BUILT_JAR, BenchmarkEnvironment.RELEASE_LAUNCHER);
  }

  /** One jar's server, with its own sender and receiver. */
  private static final class Server implements AutoCloseable {
    private final Scenario scenario;
    private final BenchmarkEnvironment environment = new BenchmarkEnvironment();
    private final LoadGenerator loadGenerator;
    private @Nullable BelayProcess process;
    private double timedSeconds;

    Server(Scenario scenario, Build build) throws IOException {
      environment.useJar(build.jar(), build.launcher());
      if (scenario == Scenario.SCHEMA) {
        Path schema =
            Files.writeString(
                environment.directory.resolve("schema.json"), "{\"required\": [\"id\"]}");
        environment.stripeSettings = "schema: '%s',".formatted(schema);
      }
      this.scenario = scenario;
      this.loadGenerator = createLoadGenerator(scenario);
    }

    void start() throws IOException {
      BenchmarkEnvironment.Node node =
          environment.startNewNode(
              "outbound: {allow-networks: [127.0.0.1]}",
              Map.of(
                  "app",
                  BenchmarkEnvironment.formatSinkDestinationYaml(loadGenerator.getSinkPort())
                      + ", ordered: "
                      + (scenario == Scenario.ORDERED)));
      process = node.getProcess();
      if (scenario == Scenario.TENANTS) {
        TenantBenchmarkServer.sendApiRequests(
            node, TENANT_COUNT, TenantRequests::buildCreateTenantRequest);
        TenantBenchmarkServer.sendApiRequests(
            node,
            TENANT_COUNT,
            tenant ->
                TenantRequests.buildCreateEndpointRequest(
                    tenant, loadGenerator.getSinkPort(), "/"));
      }
      loadGenerator.addConnections(
          scenario == Scenario.TENANTS ? node.adminPort : node.port, CONNECTION_COUNT);
    }

    private BelayProcess getProcess() {
      return requireNonNull(process, "the server has not been started");
    }

    void suspendProcess() {
      getProcess().sendSignal("STOP");
    }

    void runPhase(boolean isTimed) throws IOException {
      getProcess().sendSignal("CONT");
      try {
        double seconds = measurePhaseSeconds();
        timedSeconds += isTimed ? seconds : 0;
      } catch (RuntimeException exception) {
        throw new IllegalStateException(
            "%s failed, with exit code %s: %s"
                .formatted(
                    environment.env.get("BELAY_JAR"),
                    getProcess().onExit().getNow(null),
                    getProcess().readOutputTail(2_000)),
            exception);
      }
      suspendProcess();
    }

    double getDeliveriesPerSecond() {
      return PHASE_COUNT * scenario.phaseEventCount / timedSeconds;
    }

    /** Sends one phase's events, and returns the seconds until the last delivery. */
    private double measurePhaseSeconds() throws IOException {
      EventTimings timings =
          loadGenerator.run(
              new LoadProfile(scenario.phaseEventCount)
                  .bodyBytes(scenario.bodyBytes)
                  .keyCount(scenario == Scenario.ORDERED ? KEY_COUNT : 0));
      if (timings.countRejected() + timings.countUndelivered() > 0) {
        throw new IllegalStateException(
            "%d events were rejected, and %d were not delivered"
                .formatted(timings.countRejected(), timings.countUndelivered()));
      }
      return scenario.phaseEventCount / timings.getDeliveriesPerSecond();
    }

    @Override
    public void close() throws IOException {
      try (loadGenerator;
          environment) {
        if (process != null) {
          process.sendSignal("CONT");
        }
      }
    }
  }

  private JarComparison() {}

  static void compareWithOtherJar() throws Exception {
    Path otherJar =
        Path.of(
            Objects.requireNonNull(
                System.getenv("BENCH_OTHER_JAR"),
                "Set BENCH_OTHER_JAR to the absolute path of a belay.jar."));
    var other =
        new Build(
            otherJar,
            Path.of(
                System.getenv()
                    .getOrDefault("BENCH_OTHER_LAUNCHER", Build.CURRENT.launcher().toString())));
    compareStartup(other);
    String scenarioNames =
        System.getProperty("scenarios", "SMALL,ORDERED,LARGE,GITHUB,SCHEMA,TENANTS");
    for (String name : List.of(scenarioNames.split(",", -1))) {
      Scenario scenario = Scenario.valueOf(name);
      var roundCount = new AtomicInteger();
      new BenchmarkComparison()
          .addCandidate(
              name,
              metrics ->
                  measureRound(scenario, other, roundCount.getAndIncrement() % 2 == 1, metrics))
          .run(ROUND_COUNT);
    }
  }

  private static void compareStartup(Build other) throws Exception {
    try (var thisEnvironment = new BenchmarkEnvironment();
        var otherEnvironment = new BenchmarkEnvironment()) {
      new BenchmarkComparison()
          .addCandidate("this build", createRestartCandidate(thisEnvironment, Build.CURRENT))
          .addCandidate("other build", createRestartCandidate(otherEnvironment, other))
          .run(RESTART_COUNT);
    }
  }

  /**
   * Returns a candidate that measures a restart. Starts the server once beforehand, which creates
   * its database and its class-data archive.
   */
  private static BenchmarkComparison.Candidate createRestartCandidate(
      BenchmarkEnvironment environment, Build build) throws IOException {
    environment.useJar(build.jar(), build.launcher());
    BenchmarkEnvironment.Node node =
        environment.startNewNode(
            "",
            Map.of(
                "app",
                BenchmarkEnvironment.formatSinkDestinationYaml(
                    BenchmarkEnvironment.findFreePort())));
    node.getProcess().close();
    return metrics -> {
      long startNanos = System.nanoTime();
      environment.startNode(node);
      metrics.put("serve to ready, ms", (System.nanoTime() - startNanos) / 1e6);
      node.getProcess().close();
    };
  }

  private static void measureRound(
      Scenario scenario, Build other, boolean thisRunsFirst, Map<String, Double> metrics)
      throws IOException {
    try (var thisServer = new Server(scenario, Build.CURRENT);
        var otherServer = new Server(scenario, other)) {
      List<Server> servers =
          thisRunsFirst ? List.of(thisServer, otherServer) : List.of(otherServer, thisServer);
      for (Server server : servers) {
        server.start();
      }
      servers.forEach(Server::suspendProcess);
      for (int phaseIndex = -WARMUP_PHASE_COUNT; phaseIndex < PHASE_COUNT; phaseIndex++) {
        for (Server server : servers) {
          server.runPhase(phaseIndex >= 0);
        }
      }
      metrics.put("this build, delivered/s", thisServer.getDeliveriesPerSecond());
      metrics.put("other build, delivered/s", otherServer.getDeliveriesPerSecond());
      metrics.put(
          "percent of the other build",
          100 * thisServer.getDeliveriesPerSecond() / otherServer.getDeliveriesPerSecond());
    }
  }

  private static LoadGenerator createLoadGenerator(Scenario scenario) throws IOException {
    return switch (scenario) {
      case SMALL, ORDERED, LARGE, SCHEMA -> new LoadGenerator();
      case GITHUB -> new LoadGenerator(new GitHubRequests()::createRequest);
      case TENANTS ->
          new LoadGenerator((profile, serial) ->
              TenantRequests.buildCreateMessageRequest(
                  serial % TENANT_COUNT, serial, profile.bodyBytes));
    };
  }
}
