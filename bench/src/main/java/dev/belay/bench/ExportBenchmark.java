package dev.belay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Measures {@code belay export} on SQLite with the server's default heap, and its effect on
 * ingestion. The command runs on the same machine, with a heap that is far smaller than the export.
 *
 * @param filledAt the time before which all exported events were received
 */
record ExportBenchmark(
    String launcher,
    BenchmarkEnvironment.Node node,
    LoadGenerator loadGenerator,
    Instant filledAt) {
  private static final int EVENT_COUNT = Integer.getInteger("events", 1_000_000);
  private static final LoadProfile INGESTION_PROFILE =
      new LoadProfile(EVENT_COUNT / 50).ratePerSecond(2_000);

  static void run() throws Exception {
    try (var loadGenerator = new LoadGenerator();
        var environment = new BenchmarkEnvironment(BenchmarkEnvironment.DatabaseEngine.SQLITE)) {
      BenchmarkEnvironment.Node node = environment.startNewNodeWithSink("", loadGenerator);
      SqliteEventFiller.fillNode(environment, node, EVENT_COUNT);
      var benchmark =
          new ExportBenchmark(environment.command.getFirst(), node, loadGenerator, Instant.now());
      new BenchmarkComparison().addCandidate("export alone", benchmark::measureExport).run(1);
      // Warms up ingestion.
      loadGenerator.resetConnections(node.port);
      loadGenerator.run(new LoadProfile(EVENT_COUNT / 20));
      new BenchmarkComparison()
          .addCandidate("ingestion alone", benchmark::measureIngestion)
          .addCandidate("both", benchmark::measureIngestionDuringExport)
          .run();
    }
  }

  private void measureExport(Map<String, Double> metrics) throws IOException {
    long startNanos = System.nanoTime();
    long eventCount = exportUntil(() -> false, () -> {});
    metrics.put("events exported/s", eventCount * 1e9 / (System.nanoTime() - startNanos));
    metrics.put("server peak RSS MB", BenchmarkEnvironment.readPeakRssMegabytes(node));
  }

  private void measureIngestion(Map<String, Double> metrics) throws IOException {
    loadGenerator.resetConnections(node.port);
    EventTimings timings = loadGenerator.run(INGESTION_PROFILE);
    metrics.put("ack p50 ms", timings.computeAckLatencyMillis(0.5));
    metrics.put("ack p99 ms", timings.computeAckLatencyMillis(0.99));
    metrics.put("rejected", (double) timings.countRejected());
  }

  /** Ingestion starts with the first exported bytes. An export that ends before it is repeated. */
  private void measureIngestionDuringExport(Map<String, Double> metrics) throws IOException {
    var isStopped = new AtomicBoolean();
    var streaming = new CompletableFuture<Boolean>();
    CompletableFuture<Double> exportRate =
        CompletableFuture.supplyAsync(
            () -> {
              long startNanos = System.nanoTime();
              long eventCount = 0;
              while (!isStopped.get()) {
                eventCount += exportUntil(isStopped::get, () -> streaming.complete(true));
              }
              return eventCount * 1e9 / (System.nanoTime() - startNanos);
            },
            task -> Thread.ofPlatform().start(task));
    try {
      CompletableFuture.anyOf(streaming, exportRate).join();
      measureIngestion(metrics);
    } finally {
      isStopped.set(true);
    }
    metrics.put("events exported/s", exportRate.join());
  }

  /** Runs one export, unless it is stopped, and returns the number of lines that it has read. */
  private long exportUntil(BooleanSupplier isStopped, Runnable onOutput) {
    var command =
        new ProcessBuilder(
            launcher, "export", "--url", node.client.adminUrl(), "--until", filledAt.toString());
    command.environment().put("BELAY_TOKEN", TestConfig.ADMIN_TOKEN);
    command.environment().put("BELAY_JAVA_OPTS", "-Xmx32m");
    try {
      Process process = command.start();
      try (InputStream output = process.getInputStream()) {
        long lineCount = countLines(output, isStopped, onOutput);
        if (!isStopped.getAsBoolean()
            && (process.onExit().join().exitValue() != 0 || lineCount != EVENT_COUNT)) {
          throw new IllegalStateException(
              "The export has %d lines instead of %d: %s"
                  .formatted(
                      lineCount,
                      EVENT_COUNT,
                      new String(process.getErrorStream().readAllBytes(), UTF_8)));
        }
        return lineCount;
      } finally {
        process.destroyForcibly().onExit().join();
      }
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  private static long countLines(InputStream output, BooleanSupplier isStopped, Runnable onOutput)
      throws IOException {
    long lineCount = 0;
    byte[] buffer = new byte[64 << 10];
    for (int length; !isStopped.getAsBoolean() && (length = output.read(buffer)) >= 0; ) {
      onOutput.run();
      for (int index = 0; index < length; index++) {
        lineCount += buffer[index] == '\n' ? 1 : 0;
      }
    }
    return lineCount;
  }
}
