package dev.belay.bench;

import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Benchmarks for large backlogs and for request rates above capacity. */
final class OverloadBenchmark {
  private static final int MILLION = 1_000_000;

  private OverloadBenchmark() {}

  /**
   * Queues a million events for an unreachable destination, with the launcher's default heap of 256
   * MB, and then drains them.
   */
  static void measureBacklog(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      String unreachableSink =
          BenchmarkEnvironment.formatSinkDestinationYaml(BenchmarkEnvironment.findFreePort());
      BenchmarkEnvironment.Node node = environment.startNewNode("", Map.of("app", unreachableSink));
      loadGenerator.resetConnections(node.port);
      loadGenerator.run(new LoadProfile(50_000).deliveriesPerEvent(0));
      metrics.put(
          "acked/s, small backlog",
          loadGenerator.run(new LoadProfile(150_000).deliveriesPerEvent(0)).getAcksPerSecond());
      loadGenerator.run(new LoadProfile(800_000).deliveriesPerEvent(0));
      metrics.put(
          "acked/s, a million waiting",
          loadGenerator.run(new LoadProfile(150_000).deliveriesPerEvent(0)).getAcksPerSecond());
      String fixedYaml =
          Files.readString(node.directory.resolve("belay.yaml"))
              .replace(
                  unreachableSink,
                  BenchmarkEnvironment.formatSinkDestinationYaml(loadGenerator.getSinkPort()));
      metrics.put(
          "seconds to resume",
          1
              / loadGenerator.measureDrainRate(
                  1, () -> TestConfig.writeConfig(node.directory, fixedYaml)));
      metrics.put("drained/s", loadGenerator.measureDrainRate(1_149_000, () -> {}));
      metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(node));
    }
  }

  static void measureStuckKey(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      loadGenerator.resetConnections(
          environment.startNewNode(
                  "",
                  Map.of(
                      "app",
                      BenchmarkEnvironment.formatSinkDestinationYaml(loadGenerator.getSinkPort())
                          + ", ordered: true"))
              .port);
      loadGenerator.run(new LoadProfile(20_000));
      loadGenerator.run(new LoadProfile(MILLION).stuckKey());
      metrics.put(
          "other keys' arrival p99 ms",
          loadGenerator
              .run(new LoadProfile(5_000).ratePerSecond(500))
              .computeDeliveryLatencyMillis(0.99));
    }
  }

  /** Measures the database size each minute, under steady load with a retention of five seconds. */
  static void measureSteadyStateSize(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.SQLITE)) {
      BenchmarkEnvironment.Node node =
          environment.startNewNodeWithSink("retention: 5s\ndedupe-window: 5s", loadGenerator);
      loadGenerator.resetConnections(node.port);
      for (int minute = 1; minute <= 4; minute++) {
        loadGenerator.run(new LoadProfile(300_000).ratePerSecond(5_000));
        metrics.put(
            "MB after minute " + minute, Files.size(node.directory.resolve("data/belay.db")) / 1e6);
      }
    }
  }

  /**
   * Makes commits the bottleneck: each event creates deliveries for 64 unreachable destinations.
   */
  static void measureDatabaseOverload(Map<String, Double> metrics) throws IOException {
    var destinations = new TreeMap<String, String>();
    String unreachableSink =
        BenchmarkEnvironment.formatSinkDestinationYaml(BenchmarkEnvironment.findFreePort());
    IntStream.range(0, 64).forEach(i -> destinations.put("app" + i, unreachableSink));
    measureOverload(
        metrics,
        _ -> destinations,
        eventCount -> new LoadProfile(eventCount).deliveriesPerEvent(0));
  }

  /** Makes the CPU the bottleneck, with 16 KB bodies. The load generator runs on the same CPU. */
  static void measureCpuOverload(Map<String, Double> metrics) throws IOException {
    measureOverload(
        metrics,
        port -> Map.of("app", BenchmarkEnvironment.formatSinkDestinationYaml(port)),
        eventCount -> new LoadProfile(eventCount).bodyBytes(16_384));
  }

  /** Measures the peak rate, and then sends three times that rate for five seconds. */
  private static void measureOverload(
      Map<String, Double> metrics,
      IntFunction<Map<String, String>> destinationsFactory,
      IntFunction<LoadProfile> profileFactory)
      throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      int port =
          environment.startNewNode("", destinationsFactory.apply(loadGenerator.getSinkPort())).port;
      loadGenerator.addConnections(port, 128);
      loadGenerator.run(profileFactory.apply(15_000));
      double peakRate = loadGenerator.run(profileFactory.apply(15_000)).getAcksPerSecond();
      loadGenerator.addConnections(port, 2_000);
      EventTimings overloadTimings =
          loadGenerator.run(
              profileFactory.apply((int) (15 * peakRate)).ratePerSecond((int) (3 * peakRate)));
      metrics.put("peak/s", peakRate);
      metrics.put("accepted/s at 3x peak", overloadTimings.getAcksPerSecond());
      metrics.put("accepted p99 ms", overloadTimings.computeAckLatencyMillis(0.99));
      metrics.put("max response ms", overloadTimings.computeResponseLatencyMillis(1));
    }
  }
}
