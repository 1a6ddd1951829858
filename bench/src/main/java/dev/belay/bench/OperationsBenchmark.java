package dev.belay.bench;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.TestConfig;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;

/** Measures restart, search, replay and retention on a node's existing database. */
record OperationsBenchmark(
    BenchmarkEnvironment environment, BenchmarkEnvironment.Node node, LoadGenerator loadGenerator) {
  private static final int REPLAY_EVENT_COUNT = 200_000;

  /** Measures replay and retention on an empty database. */
  static void measureReplayAndRetention(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      var benchmark =
          new OperationsBenchmark(
              environment, environment.startNewNodeWithSink("", loadGenerator), loadGenerator);
      benchmark.measureReplay(metrics);
      benchmark.measureRetention(REPLAY_EVENT_COUNT, Instant.now(), metrics);
    }
  }

  static void measureStartup(Map<String, Double> metrics) throws IOException {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment()) {
      new OperationsBenchmark(
              environment, environment.startNewNodeWithSink("", loadGenerator), loadGenerator)
          .measureRestart(metrics);
    }
  }

  void measureRestart(Map<String, Double> metrics) {
    node.getProcess().close();
    metrics.put("serve to ready, s", measureSeconds(() -> environment.startNode(node)));
    metrics.put(
        "belay events, s",
        measureSeconds(() -> BelayProcess.runCommand(node.directory, "events").assertSuccess()));
  }

  /** Measures the slowest of several searches that cover the whole event history. */
  void measureSearch(Instant oldestEventTime, Map<String, Double> metrics) {
    node.client.get("/events").assertOkAndParseJson();
    double maxSeconds =
        Stream.of(
                "/events?provider_event_id=evt_none",
                "/events?key=pi_1",
                "/events?source=stripe&type=none",
                "/events?until=" + oldestEventTime,
                "/deliveries?key=pi_1",
                "/deliveries?destination=none",
                "/deliveries?state=dead")
            .mapToDouble(path -> measureSeconds(() -> node.client.get(path).assertOkAndParseJson()))
            .max()
            .orElseThrow();
    metrics.put("slowest search, ms", 1_000 * maxSeconds);
  }

  /** Sends events, and then measures the rate at which they are replayed. */
  void measureReplay(Map<String, Double> metrics) throws IOException {
    String request =
        "{\"state\":\"delivered\",\"since\":\"%s\",\"reason\":\"a benchmark\"}"
            .formatted(Instant.now());
    loadGenerator.resetConnections(node.port);
    loadGenerator.run(new LoadProfile(REPLAY_EVENT_COUNT));
    node.client.awaitDeliveries("pending", 0);
    metrics.put(
        "replayed/s",
        loadGenerator.measureDrainRate(
            REPLAY_EVENT_COUNT,
            () -> node.client.post("/replays", request).assertOkAndParseJson()));
    node.client.awaitDeliveries("pending", 0);
  }

  /**
   * Shortens the retention, and measures the deletion rate of the {@code eventCount} events sent
   * before {@code cutoff}.
   */
  void measureRetention(int eventCount, Instant cutoff, Map<String, Double> metrics)
      throws IOException {
    node.getProcess().close();
    TestConfig.writeConfig(
        node.directory, "retention: 1s\n" + Files.readString(node.directory.resolve("belay.yaml")));
    environment.startNode(node);
    String oldestEventsPath = "/events?limit=1&until=" + cutoff;
    metrics.put(
        "pruned/s",
        eventCount
            / measureSeconds(() ->
                Polling.createConditionFactory()
                    .until(() ->
                        node.client
                            .get(oldestEventsPath)
                            .assertOkAndParseJson()
                            .path("data")
                            .isEmpty())));
  }

  private static double measureSeconds(Runnable task) {
    long startNanos = System.nanoTime();
    task.run();
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
