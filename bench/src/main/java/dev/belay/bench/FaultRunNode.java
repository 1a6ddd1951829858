package dev.belay.bench;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One server of a fault run. An exit that the run did not request is reported as a crash. */
final class FaultRunNode {
  final NodeConfiguration configuration = new NodeConfiguration();

  private final FaultRunDeployment deployment;
  private final BenchmarkEnvironment.Node node;
  private volatile AtomicBoolean exitRequested = new AtomicBoolean();

  FaultRunNode(FaultRunDeployment deployment) throws IOException {
    this.deployment = deployment;
    this.node = deployment.environment.createNode();
  }

  // The callback reports through deployment.firstCrash.
  @SuppressWarnings("FutureReturnValueIgnored")
  void start() {
    var requested = new AtomicBoolean();
    exitRequested = requested;
    var process =
        new BelayProcess(
            node.directory, deployment.environment.env, deployment.environment.command);
    node.process = process;
    process
        .onExit()
        .thenAccept(exitCode -> {
          if (!requested.get()) {
            deployment.firstCrash.complete(
                "exit code %d: %s".formatted(exitCode, process.readOutputTail(1_000)));
          }
        });
    process.awaitReady();
  }

  /** Sends SIGKILL, if the node was started. */
  void kill() {
    exitRequested.set(true);
    if (node.process != null) {
      node.getProcess().close();
      ClockFaults.deleteSharedMemory(node.getProcess().getPid());
    }
  }

  /** Sends SIGTERM, and waits for the exit. An exit code other than 0 is a crash. */
  void terminate() {
    exitRequested.set(true);
    node.getProcess().terminate();
    CompletableFuture<Integer> exitCode = node.getProcess().onExit();
    deployment.waitUntil("the node exits after SIGTERM", exitCode::isDone);
    ClockFaults.deleteSharedMemory(node.getProcess().getPid());
    if (exitCode.join() != 0) {
      deployment.firstCrash.complete(
          "exit code %d after SIGTERM: %s"
              .formatted(exitCode.join(), node.getProcess().readOutputTail(1_000)));
    }
  }

  void writeConfiguration(Consumer<NodeConfiguration> change) {
    change.accept(configuration);
    configuration.revision++;
    TestConfig.writeConfig(node.directory, configuration.formatYaml(deployment, node));
  }

  void awaitReload() {
    String url = node.client.url() + "/in/revision-" + configuration.revision;
    deployment.waitUntil(
        "the node applies revision " + configuration.revision,
        () -> GatewayClient.sendRequest("GET", url, "").getStatus() == 405);
  }

  void reload(Consumer<NodeConfiguration> change) {
    writeConfiguration(change);
    awaitReload();
  }

  GatewayClient.Response get(String path) {
    return callAdminApi("GET", path, "");
  }

  GatewayClient.Response post(String path, String body) {
    return callAdminApi("POST", path, body);
  }

  /** Counts up to 1,000 deliveries that match {@code query}. */
  int countDeliveries(String query) {
    return get("/deliveries?limit=1000&" + query).assertOkAndParseJson().path("data").size();
  }

  int getPort() {
    return node.port;
  }

  Path getDirectory() {
    return node.directory;
  }

  BelayProcess getProcess() {
    return node.getProcess();
  }

  long readPeakRssMegabytes() throws IOException {
    return (long) BenchmarkEnvironment.readPeakRssMegabytes(node);
  }

  /** Retries the request after a 503 or a connection failure. */
  private GatewayClient.Response callAdminApi(String method, String path, String body) {
    return Polling.createConditionFactory()
        .alias(method + " " + path)
        .ignoreException(UncheckedIOException.class)
        .until(
            () -> node.client.sendAdminRequest(method, path, body, TestConfig.ADMIN_TOKEN),
            response -> response.getStatus() != 503);
  }
}
