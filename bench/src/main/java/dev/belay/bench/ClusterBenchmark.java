package dev.belay.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Benchmarks that apply only to PostgreSQL. */
final class ClusterBenchmark {
  private ClusterBenchmark() {}

  /**
   * Measures the delivery rate in each of five minutes, and the statements and commits per event.
   */
  static void measureSustainedThroughput(Map<String, Double> metrics) throws Exception {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.POSTGRES)) {
      loadGenerator.resetConnections(environment.startNewNodeWithSink("", loadGenerator).port);
      loadGenerator.run(new LoadProfile(50_000));
      for (int minute = 1; minute <= 5; minute++) {
        long startNanos = System.nanoTime();
        int eventCount = 0;
        double minRate = Double.MAX_VALUE;
        for (; System.nanoTime() - startNanos < TimeUnit.MINUTES.toNanos(1); eventCount += 50_000) {
          minRate =
              Math.min(
                  minRate, loadGenerator.run(new LoadProfile(50_000)).getDeliveriesPerSecond());
        }
        metrics.put(
            "delivered/s, minute " + minute, eventCount * 1e9 / (System.nanoTime() - startNanos));
        metrics.put("min delivered/s, minute " + minute, minRate);
      }
      List<String> statements =
          environment
              .getPostgres()
              .captureStatements(() -> loadGenerator.run(new LoadProfile(20_000)));
      metrics.put("statements per event", statements.size() / 20_000.0);
      metrics.put(
          "commits per event",
          statements.stream().filter(line -> line.endsWith("COMMIT")).count() / 20_000.0);
    }
  }

  static void measureCrossNodeDelivery(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.POSTGRES)) {
      Map<String, String> destinations =
          Map.of(
              "app", BenchmarkEnvironment.formatSinkDestinationYaml(loadGenerator.getSinkPort()));
      BenchmarkEnvironment.Node deliveryNode =
          environment.startNewNode("role: delivery", destinations);
      loadGenerator.addConnections(
          environment.startNewNode("role: ingress", destinations).port, 16);
      loadGenerator.run(new LoadProfile(10_000).ratePerSecond(2_000));
      metrics.put(
          "arrival p99 ms at 100/s",
          loadGenerator
              .run(new LoadProfile(1_000).ratePerSecond(100))
              .computeDeliveryLatencyMillis(0.99));
      deliveryNode.getProcess().close();
      long killedAtNanos = System.nanoTime();
      environment.startNewNode("role: delivery", destinations);
      loadGenerator.run(new LoadProfile(1));
      metrics.put("queue failover seconds", (System.nanoTime() - killedAtNanos) / 1e9);
    }
  }
}
