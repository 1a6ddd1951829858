package dev.belay.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.internal.concurrent.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs a function in a separate JVM under AWS's runtime client, and emulates the Lambda Runtime API
 * for it.
 */
final class LambdaRuntimeEmulator implements AutoCloseable {
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> responses = new LinkedBlockingQueue<>();
  private final ExecutorService executor =
      Executors.newCachedThreadPool(DaemonThreads.createFactory("runtime"));
  private final CompletableFuture<Void> firstRequest = new CompletableFuture<>();
  private final HttpServer server;
  private final Process process;

  volatile Duration invocationTimeout = ofMinutes(5);

  LambdaRuntimeEmulator(Class<?> handler, Map<String, String> environment) throws IOException {
    this(handler, environment, System.getProperty("java.class.path"));
  }

  /** Starts the JVM with the options of AWS's managed Java runtimes. */
  LambdaRuntimeEmulator(Class<?> handler, Map<String, String> environment, String classPath)
      throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(executor);
    server.createContext("/2018-06-01/runtime/", this::handleRequest);
    server.start();
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                classPath,
                "com.amazonaws.services.lambda.runtime.api.client.AWSLambda",
                handler.getName())
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(
                    Path.of(System.getProperty("basedir", "."), "target", "lambda.log").toFile()));
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder
        .environment()
        .put("AWS_LAMBDA_RUNTIME_API", "127.0.0.1:" + server.getAddress().getPort());
    process = builder.start();
    // The runtime client unpacks its native library to a fixed path, so two JVMs must not start at
    // the same time.
    CompletableFuture.anyOf(firstRequest, process.onExit()).orTimeout(90, TimeUnit.SECONDS).join();
  }

  void invokeAsync(String event) {
    events.add(event);
  }

  /** Returns the function's response, or the error that the runtime reports. */
  JsonNode invoke(String event) throws InterruptedException {
    invokeAsync(event);
    return JsonMapper.shared()
        .readTree(
            requireNonNull(
                responses.poll(90, TimeUnit.SECONDS), "no response: see target/lambda.log"));
  }

  /** Kills the process with SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    server.stop(0);
    executor.shutdownNow();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    firstRequest.complete(null);
    try (exchange) {
      if (!exchange.getRequestURI().getPath().endsWith("/next")) {
        responses.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        exchange.sendResponseHeaders(202, -1);
        return;
      }
      byte[] event = events.take().getBytes(UTF_8);
      var headers = exchange.getResponseHeaders();
      headers.add("Lambda-Runtime-Aws-Request-Id", UUID.randomUUID().toString());
      headers.add(
          "Lambda-Runtime-Deadline-Ms",
          Long.toString(System.currentTimeMillis() + invocationTimeout.toMillis()));
      headers.add(
          "Lambda-Runtime-Invoked-Function-Arn",
          "arn:aws:lambda:us-east-1:000000000000:function:belay");
      // The runtime client's native library crashes if the Content-Type header is missing.
      headers.add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, event.length);
      exchange.getResponseBody().write(event);
    } catch (InterruptedException exception) {
      Thread.currentThread().interrupt();
    }
  }
}
