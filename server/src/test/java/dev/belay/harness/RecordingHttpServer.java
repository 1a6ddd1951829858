package dev.belay.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;

/**
 * A loopback HTTP server that records each request, and sends the response that the test
 * configures.
 */
public final class RecordingHttpServer implements AutoCloseable {
  public record RecordedRequest(
      String method, URI uri, com.sun.net.httpserver.Headers headers, byte[] body) {
    public String getHeader(String name) {
      return headers.getFirst(name);
    }

    public String getBelayId() {
      return getHeader("belay-id");
    }

    public String getText() {
      return new String(body, UTF_8);
    }
  }

  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final Queue<RecordedRequest> requests = new ConcurrentLinkedQueue<>();
  private final Queue<RecordedRequest> acceptedRequests = new ConcurrentLinkedQueue<>();
  private volatile ToIntFunction<RecordedRequest> statusFunction = _ -> 200;
  private volatile String responseBody = "";

  public RecordingHttpServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
    server.createContext("/", this::handleRequest);
    server.setExecutor(executor);
    server.start();
  }

  public String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
  }

  public void respondWith(ToIntFunction<RecordedRequest> status) {
    this.statusFunction = status;
  }

  public void respondWith(int status, String responseBody) {
    this.responseBody = responseBody;
    this.statusFunction = _ -> status;
  }

  /** Returns all requests, including those that have no response yet. */
  public List<RecordedRequest> getRequests() {
    return List.copyOf(requests);
  }

  /** Returns the requests that got a 2xx response. */
  public List<RecordedRequest> getAcceptedRequests() {
    return List.copyOf(acceptedRequests);
  }

  public List<String> getAcceptedBelayIds() {
    return acceptedRequests.stream().map(RecordedRequest::getBelayId).toList();
  }

  @Override
  public void close() {
    server.stop(0);
    executor.shutdownNow();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      var request =
          new RecordedRequest(
              exchange.getRequestMethod(),
              exchange.getRequestURI(),
              exchange.getRequestHeaders(),
              exchange.getRequestBody().readAllBytes());
      requests.add(request);
      int statusCode = statusFunction.applyAsInt(request);
      if (statusCode / 100 == 2) {
        acceptedRequests.add(request);
      }
      byte[] body = responseBody.getBytes(UTF_8);
      exchange.sendResponseHeaders(statusCode, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
