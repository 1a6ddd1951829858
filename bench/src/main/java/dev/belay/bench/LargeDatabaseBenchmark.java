package dev.belay.bench;

import java.io.IOException;
import java.time.Instant;
import java.util.Map;

/**
 * Fills a database through the ingress, and then compares its performance with that of an empty
 * database.
 */
final class LargeDatabaseBenchmark {
  private static final int EVENT_COUNT_IN_MILLIONS = Integer.getInteger("millions", 10);
  private static final int OLDEST_EVENT_COUNT = 200_000;

  /**
   * Long enough to include the database's deferred work, such as compacting the deduplication log.
   */
  private static final LoadProfile MEASURED_PROFILE = new LoadProfile(800_000);

  private LargeDatabaseBenchmark() {}

  static void run() throws Exception {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      Map<String, String> destinations =
          Map.of(
              "app", BenchmarkEnvironment.formatSinkDestinationYaml(loadGenerator.getSinkPort()));
      BenchmarkEnvironment.Node node = environment.startNewNode("", destinations);
      var operationsBenchmark = new OperationsBenchmark(environment, node, loadGenerator);
      loadGenerator.resetConnections(node.port);
      loadGenerator.run(new LoadProfile(OLDEST_EVENT_COUNT));
      Instant oldestEventsSentAt = Instant.now();
      fillDatabase(loadGenerator, node);
      new BenchmarkComparison()
          .addCandidate(
              EVENT_COUNT_IN_MILLIONS + " million stored",
              metrics -> {
                operationsBenchmark.measureRestart(metrics);
                operationsBenchmark.measureSearch(oldestEventsSentAt, metrics);
                measureDelivery(loadGenerator, node, metrics);
                // Stop the node, so that its background tasks do not affect the measurement of the
                // empty database.
                node.getProcess().close();
              })
          .addCandidate(
              "empty",
              metrics -> {
                try (var emptyEnvironment = new BenchmarkEnvironment()) {
                  measureDelivery(
                      loadGenerator, emptyEnvironment.startNewNode("", destinations), metrics);
                }
              })
          .run();
      environment.startNode(node);
      new BenchmarkComparison()
          .addCandidate(
              EVENT_COUNT_IN_MILLIONS + " million stored",
              metrics -> {
                operationsBenchmark.measureReplay(metrics);
                operationsBenchmark.measureRetention(
                    OLDEST_EVENT_COUNT, oldestEventsSentAt, metrics);
              })
          .run(1);
    }
  }

  private static void fillDatabase(LoadGenerator loadGenerator, BenchmarkEnvironment.Node node)
      throws Exception {
    for (int million = 1; million <= EVENT_COUNT_IN_MILLIONS; million++) {
      new BenchmarkComparison()
          .addCandidate(
              "million " + million,
              metrics -> {
                metrics.put(
                    "delivered/s",
                    loadGenerator.run(new LoadProfile(1_000_000)).getDeliveriesPerSecond());
                metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(node));
              })
          .run(1);
    }
  }

  private static void measureDelivery(
      LoadGenerator loadGenerator, BenchmarkEnvironment.Node node, Map<String, Double> metrics)
      throws IOException {
    loadGenerator.resetConnections(node.port);
    loadGenerator.run(new LoadProfile(50_000));
    EventTimings timings = loadGenerator.run(MEASURED_PROFILE);
    metrics.put("delivered/s", timings.getDeliveriesPerSecond());
    metrics.put("ack p99 ms", timings.computeAckLatencyMillis(0.99));
    metrics.put("max response ms", timings.computeResponseLatencyMillis(1));
    metrics.put(
        "rejected or undelivered", (double) timings.countRejected() + timings.countUndelivered());
    metrics.put(
        "duplicates acked/s",
        loadGenerator.run(new LoadProfile(100_000).duplicatesOnly()).getAcksPerSecond());
  }
}
