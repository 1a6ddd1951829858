package dev.belay.bench;

import static dev.belay.bench.TenantBenchmark.SIZE_DIVISOR;
import static dev.belay.bench.TenantBenchmark.requireAllDelivered;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Measures what broadcasts, scripts and scheduled messages cost other tenants, with the default
 * heap.
 */
final class TenantFeatureBenchmark {
  private static final Duration BROADCAST_TIMEOUT = Duration.ofMinutes(15);

  private TenantFeatureBenchmark() {}

  /**
   * Kills the server after a third of the broadcast, while one tenant publishes 100 messages a
   * second.
   */
  static void measureBroadcast(Map<String, Double> metrics) throws IOException {
    int tenantCount = 100_000 / SIZE_DIVISOR;
    try (var receiver = new CountingReceiver();
        var server = startServer()) {
      LoadGenerator publisher = addFanOutTenants(server, tenantCount, receiver);
      recordLatency(
          metrics, "before", List.of(publisher.run(new LoadProfile(500).ratePerSecond(100))));

      long startNanos = System.nanoTime();
      String taskId =
          server
              .sendApiRequest(
                  "POST",
                  "/msg/broadcast",
                  "{\"eventType\":\"notice\",\"payload\":{\"text\":\"%s\"}}"
                      .formatted("x".repeat(1000)))
              .parseJson()
              .path("id")
              .asString();
      LongSupplier publishedCount =
          () ->
              server
                  .sendApiRequest("GET", "/background-task/" + taskId, "")
                  .parseJson()
                  .at("/data/messagesSent")
                  .asLong();
      recordLatency(
          metrics,
          "during",
          publishUntil(publisher, () -> publishedCount.getAsLong() > tenantCount / 3));
      metrics.put("published at the kill", (double) publishedCount.getAsLong());
      server.killAndRestart();
      // The first publisher's connections died with the server, and its last message may repeat.
      server.sendApiRequest("DELETE", "/app/t" + tenantCount + "/endpoint/first", "");
      LoadGenerator secondPublisher = server.createPublisher(tenantCount, 1, 8);
      subscribePublisher(server, tenantCount, "second", secondPublisher);
      List<EventTimings> timings =
          publishUntil(secondPublisher, () -> receiver.countPaths() == tenantCount);
      recordLatency(
          metrics, "first 5 s after the restart", timings.subList(0, Math.min(5, timings.size())));
      recordLatency(
          metrics, "after that", timings.subList(Math.min(5, timings.size() - 1), timings.size()));
      metrics.put("seconds until all received", (System.nanoTime() - startNanos) / 1e9);
      metrics.put("tenants with exactly one message", (double) receiver.countPathsWithOneMessage());
      metrics.put("repeated requests", (double) receiver.countRequests() - tenantCount);
      metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(server.node));
    }
  }

  /** Schedules one message for each tenant, all for the same time. */
  static void measureSimultaneousMessages(Map<String, Double> metrics) throws IOException {
    int tenantCount = 100_000 / SIZE_DIVISOR;
    try (var receiver = new CountingReceiver();
        var server = startServer()) {
      LoadGenerator publisher = addFanOutTenants(server, tenantCount, receiver);
      Instant dueAt = Instant.now().plusSeconds(10 + tenantCount / 2_000);
      server.createResources(tenantCount, tenant -> buildScheduleRequest(tenant, dueAt));
      recordLatency(
          metrics,
          "before",
          publishUntil(publisher, () -> Instant.now().plusSeconds(2).isAfter(dueAt)));
      recordLatency(
          metrics, "during", publishUntil(publisher, () -> receiver.countPaths() == tenantCount));
      metrics.put(
          "seconds until all received", Duration.between(dueAt, Instant.now()).toMillis() / 1e3);
      metrics.put("tenants with exactly one message", (double) receiver.countPathsWithOneMessage());
      metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(server.node));
    }
  }

  /** Adds tenants with an endpoint at {@code receiver}, and returns the publisher of one more. */
  private static LoadGenerator addFanOutTenants(
      TenantBenchmarkServer server, int tenantCount, CountingReceiver receiver) throws IOException {
    server.addTenants(tenantCount + 1);
    server.createResources(
        tenantCount,
        tenant ->
            TenantRequests.buildCreateEndpointRequest(tenant, receiver.getPort(), "/" + tenant));
    LoadGenerator publisher = server.createPublisher(tenantCount, 1, 8);
    server.sendApiRequest(
        "POST", "/event-type", "{\"name\":\"payment_intent.succeeded\",\"description\":\"\"}");
    subscribePublisher(server, tenantCount, "first", publisher);
    publisher.run(new LoadProfile(20_000 / SIZE_DIVISOR));
    return publisher;
  }

  private static byte[] buildScheduleRequest(int tenant, Instant dueAt) {
    return TenantRequests.buildPostRequest(
        "/t" + tenant + "/msg",
        "{\"eventType\":\"reminder\",\"payload\":{\"n\":%d},\"deliverAt\":\"%s\"}"
            .formatted(tenant, dueAt));
  }

  /** One healthy tenant has a script, and one has none. Each publishes 50 messages a second. */
  static void measureScriptIsolation(Map<String, Double> metrics) throws IOException {
    int faultyCount = 1_000 / SIZE_DIVISOR;
    try (var server = startServer()) {
      LoadGenerator faultyLoad = server.createPublisher(2, faultyCount, 8);
      List<LoadGenerator> healthyLoads =
          List.of(server.createPublisher(0, 1, 8), server.createPublisher(1, 1, 8));
      server.addTenants(2 + faultyCount);
      for (int tenant = 0; tenant < 2 + faultyCount; tenant++) {
        String endpoint = "/app/t" + tenant + "/endpoint/main";
        server.sendApiRequest(
            "PUT",
            endpoint,
            "{\"url\":\"http://127.0.0.1:%d/\"}"
                .formatted((tenant < 2 ? healthyLoads.get(tenant) : faultyLoad).getSinkPort()));
        if (tenant > 0) {
          server.sendApiRequest(
              "PATCH",
              endpoint + "/transformation",
              "{\"enabled\":true,\"code\":\"function handler(webhook) { %s return webhook; }\"}"
                  .formatted(
                      tenant == 1
                          ? "webhook.headers = {'X-Type': webhook.eventType};"
                          : "for (;;) {}"));
        }
      }
      for (LoadGenerator load : healthyLoads) {
        load.run(new LoadProfile(3_000 / SIZE_DIVISOR));
      }
      measureHealthyTenants(metrics, "before", healthyLoads);
      var faultyRun =
          TenantBenchmark.runInBackground(
              faultyLoad,
              new LoadProfile(5 * faultyCount)
                  .ratePerSecond(faultyCount / 2)
                  .deliveriesPerEvent(0));
      measureHealthyTenants(metrics, "first 30 s", healthyLoads);
      faultyRun.join();
      measureHealthyTenants(metrics, "next 30 s", healthyLoads);
      metrics.put(
          "dead letters",
          (double)
              server
                  .node
                  .client
                  .get("/deliveries?state=dead&limit=1000")
                  .parseJson()
                  .path("data")
                  .size());
      metrics.put("peak resident MB", BenchmarkEnvironment.readPeakRssMegabytes(server.node));
    }
  }

  static void measureScheduledMessages(Map<String, Double> metrics) throws Exception {
    int tenantCount = 10_000 / SIZE_DIVISOR;
    Duration sampleDuration = Duration.ofSeconds(20);
    try (var server = startServer()) {
      int port = server.createPublisher(0, 1, 0).getSinkPort();
      server.addTenants(tenantCount);
      server.createResources(
          tenantCount, tenant -> TenantRequests.buildCreateEndpointRequest(tenant, port, "/"));
      // The first sample after load is discarded, while JIT compilation and indexing finish.
      server.measureCpuPercent(sampleDuration);
      metrics.put("none scheduled, % of a core", server.measureCpuPercent(sampleDuration));
      Instant firstTime = Instant.now().plus(Duration.ofHours(1));
      server.createResources(
          100 * tenantCount,
          index -> buildScheduleRequest(index % tenantCount, firstTime.plusSeconds(index)));
      server.measureCpuPercent(sampleDuration);
      metrics.put(
          100 * tenantCount + " scheduled, % of a core", server.measureCpuPercent(sampleDuration));
    }
  }

  private static TenantBenchmarkServer startServer() throws IOException {
    return new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED, "");
  }

  private static void measureHealthyTenants(
      Map<String, Double> metrics, String phase, List<LoadGenerator> loads) {
    List<CompletableFuture<EventTimings>> runs =
        loads.stream()
            .map(load ->
                TenantBenchmark.runInBackground(
                    load, new LoadProfile(phase.equals("before") ? 500 : 1_500).ratePerSecond(50)))
            .toList();
    metrics.put(
        phase + ", no script, p99 ms",
        requireAllDelivered(runs.getFirst().join()).computeDeliveryLatencyMillis(0.99));
    metrics.put(
        phase + ", script, p99 ms",
        requireAllDelivered(runs.getLast().join()).computeDeliveryLatencyMillis(0.99));
  }

  /** Returns the timings of each second. */
  private static List<EventTimings> publishUntil(LoadGenerator publisher, BooleanSupplier isDone)
      throws IOException {
    long deadlineNanos = System.nanoTime() + BROADCAST_TIMEOUT.toNanos();
    var timings = new ArrayList<EventTimings>();
    do {
      timings.add(requireAllDelivered(publisher.run(new LoadProfile(100).ratePerSecond(100))));
    } while (!isDone.getAsBoolean() && System.nanoTime() < deadlineNanos);
    return timings;
  }

  private static void recordLatency(
      Map<String, Double> metrics, String phase, List<EventTimings> timings) {
    long[] latencyNanos =
        timings.stream()
            .flatMapToLong(
                timing -> timing.streamResponseLatencyNanos(Long.MIN_VALUE, Long.MAX_VALUE))
            .sorted()
            .toArray();
    metrics.put(phase + ", publish p99 ms", EventTimings.selectQuantileMillis(latencyNanos, 0.99));
    metrics.put(phase + ", publish max ms", EventTimings.selectQuantileMillis(latencyNanos, 1));
    metrics.put(phase + ", delivery max ms", TenantBenchmark.computeMaxLatencyMillis(timings, 1));
  }

  /** Adds an endpoint that gets the publisher's messages and no others. */
  private static void subscribePublisher(
      TenantBenchmarkServer server, int tenant, String uid, LoadGenerator publisher) {
    server.sendApiRequest(
        "PUT",
        "/app/t" + tenant + "/endpoint/" + uid,
        "{\"url\":\"http://127.0.0.1:%d/\",\"eventTypes\":[\"payment_intent.succeeded\"]}"
            .formatted(publisher.getSinkPort()));
  }
}
