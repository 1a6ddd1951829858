package dev.belay.bench;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/** Measures the rate of a search with {@code contains} on SQLite, and its effect on ingestion. */
record BodySearchBenchmark(BenchmarkEnvironment.Node node, LoadGenerator loadGenerator) {
  private static final int EVENT_COUNT = Integer.getInteger("events", 1_000_000);
  private static final LoadProfile INGESTION_PROFILE =
      new LoadProfile(EVENT_COUNT / 50).ratePerSecond(2_000);

  private static final String SEARCH_PATH =
      "/events?contains=" + SqliteEventFiller.formatCustomerEmail(0);

  static void run() throws Exception {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.SQLITE)) {
      BenchmarkEnvironment.Node node = environment.startNewNodeWithSink("", loadGenerator);
      SqliteEventFiller.fillNode(environment, node, EVENT_COUNT);
      var benchmark = new BodySearchBenchmark(node, loadGenerator);
      new BenchmarkComparison()
          .addCandidate(
              "first search",
              metrics -> metrics.put("events scanned/s", benchmark.measureSearchRate()))
          .run(1);
      // Warms up ingestion.
      loadGenerator.resetConnections(node.port);
      loadGenerator.run(new LoadProfile(EVENT_COUNT / 20));
      new BenchmarkComparison()
          .addCandidate(
              "search alone",
              metrics -> metrics.put("events scanned/s", benchmark.measureSearchRate()))
          .addCandidate("ingestion alone", benchmark::measureIngestion)
          .addCandidate("both", benchmark::measureIngestionDuringSearch)
          .run();
    }
  }

  private double measureSearchRate() {
    long startNanos = System.nanoTime();
    return searchUntil(() -> false) * 1e9 / (System.nanoTime() - startNanos);
  }

  private void measureIngestion(Map<String, Double> metrics) throws IOException {
    loadGenerator.resetConnections(node.port);
    EventTimings timings = loadGenerator.run(INGESTION_PROFILE);
    metrics.put("ack p50 ms", timings.computeAckLatencyMillis(0.5));
    metrics.put("ack p99 ms", timings.computeAckLatencyMillis(0.99));
    metrics.put("rejected", (double) timings.countRejected());
  }

  private void measureIngestionDuringSearch(Map<String, Double> metrics) throws IOException {
    var isStopped = new AtomicBoolean();
    CompletableFuture<Double> searchRate =
        CompletableFuture.supplyAsync(() -> {
          long startNanos = System.nanoTime();
          long scannedCount = 0;
          while (!isStopped.get()) {
            scannedCount += searchUntil(isStopped::get);
          }
          return scannedCount * 1e9 / (System.nanoTime() - startNanos);
        });
    try {
      measureIngestion(metrics);
    } finally {
      isStopped.set(true);
    }
    metrics.put("events scanned/s", searchRate.join());
  }

  /** Searches all events, unless it is stopped. Returns the number that it has scanned. */
  private long searchUntil(BooleanSupplier isStopped) {
    int matchCount = 0;
    JsonNode page = node.client.get(SEARCH_PATH).assertOkAndParseJson();
    while (true) {
      matchCount += page.path("data").size();
      if (page.path("next").isNull() || isStopped.getAsBoolean()) {
        break;
      }
      page =
          node.client
              .get(SEARCH_PATH + "&cursor=" + page.path("next").asString())
              .assertOkAndParseJson();
    }
    int expectedCount = Math.ceilDiv(EVENT_COUNT, SqliteEventFiller.CUSTOMER_COUNT);
    if (page.path("next").isNull() && matchCount != expectedCount) {
      throw new IllegalStateException(
          "The search found %d events, but %d match.".formatted(matchCount, expectedCount));
    }
    return page.at("/scan/scanned").asLong();
  }
}
