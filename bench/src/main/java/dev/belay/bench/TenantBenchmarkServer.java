package dev.belay.bench;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A Belay server, and the load generators that send to its tenants. */
final class TenantBenchmarkServer implements AutoCloseable {
  private static final int CONNECTION_COUNT = 64;

  private final BenchmarkEnvironment environment;
  private final LoadGenerator inboundLoad = new LoadGenerator();
  private final List<LoadGenerator> loadGenerators = new ArrayList<>(List.of(inboundLoad));
  final BenchmarkEnvironment.Node node;

  /** Starts a server with a 512 MB heap. */
  TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine databaseEngine) throws IOException {
    this(databaseEngine, "-Xmx512m");
  }

  TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine databaseEngine, String javaOptions)
      throws IOException {
    environment = new BenchmarkEnvironment(databaseEngine);
    environment.env.put("BELAY_JAVA_OPTS", javaOptions);
    node = environment.startNewNodeWithSink("outbound: {allow-networks: [127.0.0.1]}", inboundLoad);
  }

  /** Returns a connected generator that sends Stripe events to one configured destination. */
  LoadGenerator connectInboundLoad() throws IOException {
    inboundLoad.addConnections(node.port, CONNECTION_COUNT);
    return inboundLoad;
  }

  /**
   * Returns a generator that publishes round-robin to {@code tenantCount} tenants, starting at
   * {@code firstTenantIndex}.
   */
  LoadGenerator createPublisher(int firstTenantIndex, int tenantCount, int connectionCount)
      throws IOException {
    var loadGenerator =
        new LoadGenerator((profile, serial) ->
            TenantRequests.buildCreateMessageRequest(
                firstTenantIndex + serial % tenantCount, serial, profile.bodyBytes));
    loadGenerators.add(loadGenerator);
    loadGenerator.addConnections(node.adminPort, connectionCount);
    return loadGenerator;
  }

  void killAndRestart() {
    node.getProcess().close();
    environment.startNode(node);
  }

  /** Sends a request to the sending API, which must succeed. */
  GatewayClient.Response sendApiRequest(String method, String path, String body) {
    GatewayClient.Response response =
        GatewayClient.sendRequest(
            method,
            node.client.adminUrl() + "/api/v1" + path,
            body,
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN);
    if (response.getStatus() / 100 != 2) {
      throw new IllegalStateException(method + " " + path + ": " + response.getText());
    }
    return response;
  }

  void addTenants(int count) throws IOException {
    createResources(count, TenantRequests::buildCreateTenantRequest);
  }

  /** Sends {@code count} API requests, all of which must succeed. */
  void createResources(int count, IntFunction<byte[]> requestFactory) throws IOException {
    sendApiRequests(node, count, requestFactory);
  }

  static void sendApiRequests(
      BenchmarkEnvironment.Node node, int count, IntFunction<byte[]> requestFactory)
      throws IOException {
    try (var loadGenerator = new LoadGenerator((_, serial) -> requestFactory.apply(serial))) {
      loadGenerator.addConnections(node.adminPort, CONNECTION_COUNT);
      int rejectedCount =
          loadGenerator.run(new LoadProfile(count).deliveriesPerEvent(0)).countRejected();
      if (rejectedCount > 0) {
        throw new IllegalStateException(
            rejectedCount + " API requests were rejected. " + node.getProcess().readOutput());
      }
    }
  }

  /** Returns the server's CPU usage during {@code duration}, as a percentage of one core. */
  double measureCpuPercent(Duration duration) throws InterruptedException {
    ProcessHandle process = ProcessHandle.of(node.getProcess().getPid()).orElseThrow();
    Duration initialCpuTime = process.info().totalCpuDuration().orElseThrow();
    Thread.sleep(duration.toMillis());
    return 100.0
        * process.info().totalCpuDuration().orElseThrow().minus(initialCpuTime).toMillis()
        / duration.toMillis();
  }

  @Override
  public void close() throws IOException {
    try (environment) {
      for (LoadGenerator loadGenerator : loadGenerators) {
        loadGenerator.close();
      }
    }
  }
}
