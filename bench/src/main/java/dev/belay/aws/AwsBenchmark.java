package dev.belay.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.ServerlessConfigReader;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.testing.RestartablePostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Prints the relay's throughput compared with one send per event, and the ingress's cold and warm
 * latency. The database is PostgreSQL with fsync on. {@code -Devents} sets the event count.
 */
public final class AwsBenchmark {
  private static final int EVENT_COUNT = Integer.getInteger("events", 4_000);
  private static final int COLD_START_COUNT = 5;
  private static final String PADDING = "x".repeat(1000);

  private final Map<String, String> environment =
      new HashMap<>(LocalSqs.createEnvironment(LocalSqs.ENDPOINT));
  private int bodyCount;

  private AwsBenchmark(String databaseUrl) {
    environment.put("DATABASE_URL", databaseUrl);
  }

  public static void main(String[] arguments) throws Exception {
    // Without TCP_NODELAY, the Lambda Runtime API emulator's two writes per event wait 40 ms for a
    // delayed ACK.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    Path directory =
        Files.createTempDirectory(Path.of(System.getProperty("basedir"), "target"), "benchmark");
    var postgres = new RestartablePostgres(Files.createTempDirectory("belay-benchmark"));
    try {
      var benchmark = new AwsBenchmark(postgres.getUrl());
      benchmark.measureRelay(EVENT_COUNT / 2, "warming up");
      benchmark.measureRelay(EVENT_COUNT, "measured");
      benchmark.measureIngress(BundleIT.extractClassPath(directory));
    } finally {
      postgres.stop();
    }
    System.exit(0);
  }

  private byte[] createNextBody() {
    bodyCount++;
    return "{\"id\":\"e%d\",\"type\":\"t\",\"key\":\"k%d\",\"pad\":\"%s\"}"
        .formatted(bodyCount, bodyCount, PADDING)
        .getBytes(UTF_8);
  }

  private void measureRelay(int eventCount, String label) {
    String queueUrl = LocalSqs.createQueue(false);
    environment.put("BELAY_CONFIG", AwsTestBase.createConfigYaml(queueUrl, ""));
    double relayRate;
    try (AwsBelay belay = AwsBelay.open(environment);
        Engine ingestOnlyEngine =
            Engine.open(
                new EngineMode.Serverless(),
                ServerlessConfigReader.read(environment),
                TransportRegistry.of(),
                null)) {
      for (int committedCount = 0; committedCount < eventCount; committedCount += 100) {
        Stream.generate(this::createNextBody)
            .limit(Math.min(100, eventCount - committedCount))
            .map(body ->
                ingestOnlyEngine
                    .getIngress()
                    .receive(
                        "shop",
                        Request.post(
                            Headers.of("X-Signature", LambdaEventFactory.computeSignature(body)),
                            body)))
            .toList()
            .forEach(response -> assertThat(response.join().status()).isEqualTo(200));
      }
      relayRate = measureEventsPerSecond(eventCount, () -> belay.getHosted().sweep(ofSeconds(60)));
    }
    assertThat(LocalSqs.countMessages(queueUrl)).isEqualTo(eventCount);

    // The baseline sends the same messages and attributes, without database access.
    var sampleMessage = LocalSqs.pollMessages(queueUrl).getFirst();
    LocalSqs.CLIENT.deleteQueue(request -> request.queueUrl(queueUrl));
    String baselineQueueUrl = LocalSqs.createQueue(false);
    Runnable send =
        () ->
            LocalSqs.CLIENT.sendMessage(message ->
                message
                    .queueUrl(baselineQueueUrl)
                    .messageBody(sampleMessage.body())
                    .messageAttributes(sampleMessage.messageAttributes()));
    double sequentialRate =
        measureEventsPerSecond(
            eventCount / 2, () -> IntStream.range(0, eventCount / 2).forEach(_ -> send.run()));
    ExecutorService executor = Executors.newFixedThreadPool(5);
    double concurrentRate =
        measureEventsPerSecond(
            eventCount / 2,
            () ->
                IntStream.range(0, eventCount / 2)
                    .mapToObj(_ -> CompletableFuture.runAsync(send, executor))
                    .toList()
                    .forEach(CompletableFuture::join));
    executor.shutdown();
    System.out.printf(
        "%s: relay %.0f events/s; one send per event %.0f/s (%.1fx), on five threads %.0f/s (%.1fx)%n",
        label,
        relayRate,
        sequentialRate,
        relayRate / sequentialRate,
        concurrentRate,
        relayRate / concurrentRate);
  }

  private void measureIngress(String classPath) throws Exception {
    String queueUrl = LocalSqs.createQueue(true);
    environment.put("BELAY_CONFIG", AwsTestBase.createConfigYaml(queueUrl, ""));
    var coldMillis = new double[COLD_START_COUNT];
    var warmMillis = new double[EVENT_COUNT / 4];
    for (int startIndex = 0; startIndex < COLD_START_COUNT; startIndex++) {
      long startNanos = System.nanoTime();
      try (var lambda = new LambdaRuntimeEmulator(LambdaIngress.class, environment, classPath)) {
        coldMillis[startIndex] = measureInvocationMillis(lambda, startNanos);
        for (int i = 0; startIndex == COLD_START_COUNT - 1 && i < warmMillis.length; i++) {
          warmMillis[i] = measureInvocationMillis(lambda, System.nanoTime());
        }
      }
    }
    assertThat(LocalSqs.countMessages(queueUrl)).isEqualTo(COLD_START_COUNT + warmMillis.length);
    Arrays.sort(coldMillis);
    Arrays.sort(warmMillis);
    System.out.printf(
        "ingress: cold start to first 200, median of %d: %.0f ms%n",
        COLD_START_COUNT, coldMillis[COLD_START_COUNT / 2]);
    System.out.printf(
        "ingress: %d warm requests, each relayed before its response: p50 %.1f ms, p99 %.1f ms%n",
        warmMillis.length,
        warmMillis[warmMillis.length / 2],
        warmMillis[warmMillis.length * 99 / 100]);
  }

  private double measureInvocationMillis(LambdaRuntimeEmulator lambda, long startNanos)
      throws InterruptedException {
    assertThat(
            lambda
                .invoke(LambdaEventFactory.createHttpApiEvent(createNextBody()))
                .path("statusCode")
                .asInt())
        .isEqualTo(200);
    return (System.nanoTime() - startNanos) / 1e6;
  }

  private static double measureEventsPerSecond(int eventCount, Runnable task) {
    long startNanos = System.nanoTime();
    task.run();
    return eventCount * 1e9 / (System.nanoTime() - startNanos);
  }
}
