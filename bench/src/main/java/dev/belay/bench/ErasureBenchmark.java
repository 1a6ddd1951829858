package dev.belay.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;

/** Erases every stored event from SQLite in the default heap, and measures ingestion meanwhile. */
final class ErasureBenchmark {
  private static final int EVENT_COUNT = Integer.getInteger("events", 1_000_000);
  private static final int EVENTS_PER_SECOND = Integer.getInteger("rate", 1_000);

  /** The load is sent in slices, because the duration of the erasure is not known in advance. */
  private static final int SLICE_SECONDS = 2;

  private static final int BASELINE_SLICE_COUNT = Math.clamp(EVENT_COUNT / 15_000, 1, 30);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** This text is in each body that {@link SqliteEventFiller} stores, and in no webhook. */
  private static final String ERASURE_REQUEST =
      "{\"contains\":\"Hauptstrasse 1\",\"reason\":\"benchmark\"}";

  private record Interval(long startNanos, long endNanos) {}

  private final BenchmarkEnvironment.Node node;
  private final LoadGenerator loadGenerator;
  private final List<EventTimings> slices = new ArrayList<>();

  private ErasureBenchmark(BenchmarkEnvironment.Node node, LoadGenerator loadGenerator) {
    this.node = node;
    this.loadGenerator = loadGenerator;
  }

  static void run() throws Exception {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.SQLITE)) {
      BenchmarkEnvironment.Node node = environment.startNewNodeWithSink("", loadGenerator);
      SqliteEventFiller.fillNode(environment, node, EVENT_COUNT);
      // Warms up ingestion.
      loadGenerator.resetConnections(node.port);
      loadGenerator.run(new LoadProfile(EVENT_COUNT / 20));
      new ErasureBenchmark(node, loadGenerator).measureErasure();
    }
  }

  private void measureErasure() throws IOException {
    loadGenerator.resetConnections(node.port);
    var intervalsByLabel = new LinkedHashMap<String, Interval>();
    intervalsByLabel.put("before", measureBaseline());
    long startNanos = System.nanoTime();
    CompletableFuture<Map<String, Interval>> erasure =
        CompletableFuture.supplyAsync(this::runErasure, task -> new Thread(task).start());
    while (!erasure.isDone()) {
      sendSlice();
    }
    intervalsByLabel.put("whole erasure", new Interval(startNanos, System.nanoTime()));
    intervalsByLabel.putAll(erasure.join());
    intervalsByLabel.put("after", measureBaseline());
    System.out.printf(
        "%nIngestion at %d/s while %d events of 1 KB are erased: SQLite, default heap, peak RSS %.0f MB%n",
        EVENTS_PER_SECOND, EVENT_COUNT, BenchmarkEnvironment.readPeakRssMegabytes(node));
    printLatencies(intervalsByLabel);
  }

  private Interval measureBaseline() throws IOException {
    long startNanos = System.nanoTime();
    for (int sliceIndex = 0; sliceIndex < BASELINE_SLICE_COUNT; sliceIndex++) {
      sendSlice();
    }
    return new Interval(startNanos, System.nanoTime());
  }

  private void sendSlice() throws IOException {
    EventTimings timings =
        loadGenerator.run(
            new LoadProfile(EVENTS_PER_SECOND * SLICE_SECONDS).ratePerSecond(EVENTS_PER_SECOND));
    if (timings.countRejected() > 0) {
      throw new IllegalStateException(timings.countRejected() + " webhooks were rejected.");
    }
    slices.add(timings);
  }

  /** Runs the erasure, and returns the interval of each phase that a poll has seen. */
  private Map<String, Interval> runErasure() {
    var intervalsByPhase = new LinkedHashMap<String, Interval>();
    long previousPollNanos = System.nanoTime();
    JsonNode action = node.client.post("/erasures", ERASURE_REQUEST).assertOkAndParseJson();
    while (action.path("finished_at").isNull()) {
      var interval = new Interval(previousPollNanos, System.nanoTime());
      intervalsByPhase.merge(
          "  " + action.path("phase").asString(),
          interval,
          (first, last) -> new Interval(first.startNanos(), last.endNanos()));
      previousPollNanos = interval.endNanos();
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      action = node.client.get("/actions/" + action.path("id").asString()).assertOkAndParseJson();
    }
    if (action.path("done").asLong() != EVENT_COUNT) {
      throw new IllegalStateException(
          "Expected %d erased events: %s".formatted(EVENT_COUNT, action));
    }
    return intervalsByPhase;
  }

  /** Each ratio is to the lower p99 of the first and the last interval. */
  private void printLatencies(SequencedMap<String, Interval> intervalsByLabel) {
    System.out.printf(
        "%-24s %8s %9s %7s %7s %9s%n",
        "phase", "seconds", "requests", "p50 ms", "p99 ms", "p99 ratio");
    double baselineMillis =
        Math.min(
            EventTimings.selectQuantileMillis(
                listLatenciesNanos(intervalsByLabel.firstEntry().getValue()), 0.99),
            EventTimings.selectQuantileMillis(
                listLatenciesNanos(intervalsByLabel.lastEntry().getValue()), 0.99));
    intervalsByLabel.forEach((label, interval) -> {
      long[] latenciesNanos = listLatenciesNanos(interval);
      double p99Millis = EventTimings.selectQuantileMillis(latenciesNanos, 0.99);
      System.out.printf(
          Locale.ROOT,
          "%-24s %8.1f %9d %7.2f %7.2f %9.2f%n",
          label,
          (interval.endNanos() - interval.startNanos()) / 1e9,
          latenciesNanos.length,
          EventTimings.selectQuantileMillis(latenciesNanos, 0.5),
          p99Millis,
          p99Millis / baselineMillis);
    });
  }

  /** Returns the latencies of the requests in {@code interval}, in ascending order. */
  private long[] listLatenciesNanos(Interval interval) {
    return slices.stream()
        .flatMapToLong(
            slice -> slice.streamResponseLatencyNanos(interval.startNanos(), interval.endNanos()))
        .sorted()
        .toArray();
  }
}
