package dev.belay.bench;

import static java.time.Duration.ofSeconds;

import dev.belay.internal.concurrent.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Benchmarks for the sending API and for isolation between tenants. {@code -Dshrink=10} divides the
 * sizes by ten.
 */
public final class TenantBenchmark {
  static final int SIZE_DIVISOR = Integer.getInteger("shrink", 1);

  private TenantBenchmark() {}

  public static void main(String[] names) throws Exception {
    for (String name :
        names.length == 0
            ? List.of("rate", "faults", "burst", "idle", "broadcast", "scripts", "scheduled", "due")
            : List.of(names)) {
      BenchmarkComparison.Candidate benchmark =
          switch (name) {
            case "rate" -> TenantBenchmark::measureThroughput;
            case "faults" -> TenantBenchmark::measureFaultIsolation;
            case "burst" -> TenantBenchmark::measureBurstIsolation;
            case "keys" -> ApiKeyBenchmark::measurePublishing;
            case "broadcast" -> TenantFeatureBenchmark::measureBroadcast;
            case "scripts" -> TenantFeatureBenchmark::measureScriptIsolation;
            case "scheduled" -> TenantFeatureBenchmark::measureScheduledMessages;
            case "due" -> TenantFeatureBenchmark::measureSimultaneousMessages;
            case "idle" -> TenantBenchmark::measureIdleCpu;
            default ->
                throw new IllegalArgumentException(
                    "Unknown benchmark \""
                        + name
                        + "\". Choose from rate, faults, burst, idle, broadcast, scripts, scheduled, due and keys.");
          };
      new BenchmarkComparison().addCandidate(name, benchmark).run(Integer.getInteger("rounds", 1));
    }
  }

  private static void measureThroughput(Map<String, Double> metrics) throws IOException {
    double inboundRate;
    try (var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED)) {
      inboundRate = measureRateAfterWarmup(server.connectInboundLoad());
    }
    try (var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED)) {
      int tenantCount = 1_000 / SIZE_DIVISOR;
      LoadGenerator loadGenerator = server.createPublisher(0, tenantCount, 64);
      server.addTenants(tenantCount);
      server.createResources(
          tenantCount,
          tenant ->
              TenantRequests.buildCreateEndpointRequest(tenant, loadGenerator.getSinkPort(), "/"));
      double outboundRate = measureRateAfterWarmup(loadGenerator);
      metrics.put("inbound, delivered/s", inboundRate);
      metrics.put("to tenants, delivered/s", outboundRate);
      metrics.put("percent of inbound", 100 * outboundRate / inboundRate);
    }
  }

  private static double measureRateAfterWarmup(LoadGenerator loadGenerator) throws IOException {
    loadGenerator.run(new LoadProfile(50_000 / SIZE_DIVISOR));
    return requireAllDelivered(loadGenerator.run(new LoadProfile(100_000 / SIZE_DIVISOR)))
        .getDeliveriesPerSecond();
  }

  /**
   * Measures healthy endpoints' latency with and without faults at other endpoints. Each endpoint
   * gets a message every five seconds, for longer than the attempt timeout.
   */
  private static void measureFaultIsolation(Map<String, Double> metrics) throws IOException {
    int healthyCount = 7_000 / SIZE_DIVISOR;
    int faultyCount = 3_000 / SIZE_DIVISOR;
    try (var faultyServer = new FaultyEndpointServer();
        var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED)) {
      LoadGenerator healthyLoad = server.createPublisher(0, healthyCount, 32);
      LoadGenerator faultyLoad = server.createPublisher(healthyCount, faultyCount, 32);
      server.addTenants(healthyCount + faultyCount);
      server.createResources(
          healthyCount + faultyCount,
          tenant ->
              tenant < healthyCount
                  ? TenantRequests.buildCreateEndpointRequest(
                      tenant, healthyLoad.getSinkPort(), "/")
                  : TenantRequests.buildCreateEndpointRequest(
                      tenant, faultyServer.port, FaultyEndpointServer.PATHS.get(tenant % 3)));
      healthyLoad.run(new LoadProfile(4 * healthyCount));
      for (String scenario : List.of("no faults", "faults")) {
        faultyServer.faultsEnabled = scenario.equals("faults");
        var faultyRun =
            runInBackground(
                faultyLoad,
                new LoadProfile(4 * faultyCount)
                    .ratePerSecond(faultyCount / 5)
                    .deliveriesPerEvent(0));
        EventTimings timings =
            requireAllDelivered(
                healthyLoad.run(new LoadProfile(4 * healthyCount).ratePerSecond(healthyCount / 5)));
        faultyRun.join();
        metrics.put(scenario + ", healthy p50 ms", timings.computeDeliveryLatencyMillis(0.5));
        metrics.put(scenario + ", healthy p99 ms", timings.computeDeliveryLatencyMillis(0.99));
      }
      metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(server.node));
    }
  }

  private static void measureBurstIsolation(Map<String, Double> metrics) throws IOException {
    try (var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED)) {
      List<LoadGenerator> loadGenerators =
          List.of(server.createPublisher(0, 1, 64), server.createPublisher(1, 1, 8));
      server.addTenants(2);
      server.createResources(
          2,
          tenant ->
              TenantRequests.buildCreateEndpointRequest(
                  tenant, loadGenerators.get(tenant).getSinkPort(), "/"));
      loadGenerators.get(0).run(new LoadProfile(30_000 / SIZE_DIVISOR));
      EventTimings baselineTimings =
          requireAllDelivered(loadGenerators.get(1).run(new LoadProfile(300).ratePerSecond(100)));

      var burstRun =
          runInBackground(loadGenerators.get(0), new LoadProfile(100_000 / SIZE_DIVISOR));
      var timingsPerSecond = new ArrayList<EventTimings>();
      do {
        timingsPerSecond.add(
            requireAllDelivered(
                loadGenerators.get(1).run(new LoadProfile(100).ratePerSecond(100))));
      } while (!burstRun.isDone());
      metrics.put(
          "burst, delivered/s", requireAllDelivered(burstRun.join()).getDeliveriesPerSecond());
      metrics.put(
          "other tenant before, p99 ms", baselineTimings.computeDeliveryLatencyMillis(0.99));
      metrics.put("other tenant, max 1s p50 ms", computeMaxLatencyMillis(timingsPerSecond, 0.5));
      metrics.put("other tenant, max latency ms", computeMaxLatencyMillis(timingsPerSecond, 1));
    }
  }

  private static void measureIdleCpu(Map<String, Double> metrics) throws Exception {
    int tenantCount = 10_000 / SIZE_DIVISOR;
    Duration sampleDuration = ofSeconds(10);
    try (var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED)) {
      int port = server.createPublisher(0, 1, 0).getSinkPort();
      // The first sample after load is discarded, while JIT compilation and background tasks
      // finish.
      server.measureCpuPercent(sampleDuration.dividedBy(2));
      metrics.put("no endpoints, % of a core", server.measureCpuPercent(sampleDuration));
      server.addTenants(tenantCount);
      server.createResources(
          10 * tenantCount,
          i -> TenantRequests.buildCreateEndpointRequest(i % tenantCount, port, "/" + i));
      server.measureCpuPercent(sampleDuration.dividedBy(2));
      metrics.put(
          10 * tenantCount + " endpoints, % of a core", server.measureCpuPercent(sampleDuration));
    }
  }

  static double computeMaxLatencyMillis(List<EventTimings> timingsList, double quantile) {
    return timingsList.stream()
        .mapToDouble(timings -> timings.computeDeliveryLatencyMillis(quantile))
        .max()
        .orElseThrow();
  }

  static EventTimings requireAllDelivered(EventTimings timings) {
    if (timings.countRejected() + timings.countUndelivered() > 0) {
      throw new IllegalStateException(
          timings.countRejected()
              + " messages were rejected, and "
              + timings.countUndelivered()
              + " were not delivered.");
    }
    return timings;
  }

  static CompletableFuture<EventTimings> runInBackground(
      LoadGenerator loadGenerator, LoadProfile profile) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return loadGenerator.run(profile);
          } catch (IOException exception) {
            throw new UncheckedIOException(exception);
          }
        },
        task -> DaemonThreads.createFactory("load").newThread(task).start());
  }
}
