package dev.belay.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.model.Headers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.IntStream;

/** An HTTP server on loopback that records requests and returns scripted statuses. Thread-safe. */
public final class RecordingReceiver implements AutoCloseable {
  private static final int OK = 200;

  /**
   * A recorded request.
   *
   * @param target the raw path and query
   * @param status the status of the response
   */
  public record ReceivedRequest(
      String method, String target, Headers headers, byte[] body, int status) {
    /** Returns the body as UTF-8. */
    public String text() {
      return new String(body, UTF_8);
    }
  }

  private final HttpServer server;
  private final List<ReceivedRequest> requests = new ArrayList<>();
  private final Queue<Integer> scriptedStatuses = new ArrayDeque<>();
  private int defaultStatus = OK;

  private RecordingReceiver(HttpServer server) {
    this.server = server;
  }

  /** Starts a receiver on a free port of 127.0.0.1. It responds with 200 on every path. */
  public static RecordingReceiver start() {
    try {
      var server =
          HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
      var receiver = new RecordingReceiver(server);
      server.createContext("/", receiver::handleExchange);
      server.start();
      return receiver;
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /** Returns the base URL, which has no trailing slash. */
  public String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /**
   * Responds to the next requests with {@code statuses}, one each, and then with the default.
   *
   * @throws IllegalArgumentException if a status is not from 200 to 599
   */
  public synchronized void enqueueStatuses(int... statuses) {
    scriptedStatuses.addAll(
        IntStream.of(statuses).mapToObj(RecordingReceiver::requireValidStatus).toList());
  }

  /**
   * Sets the status of the responses for which none is enqueued.
   *
   * @throws IllegalArgumentException if {@code status} is not from 200 to 599
   */
  public synchronized void setDefaultStatus(int status) {
    defaultStatus = requireValidStatus(status);
  }

  /** Returns the requests so far, oldest first. */
  public synchronized List<ReceivedRequest> getRequests() {
    return List.copyOf(requests);
  }

  /**
   * Waits until there are at least {@code count} requests, and returns all of them, oldest first.
   *
   * @throws AssertionError if there are fewer after 10 seconds
   */
  public List<ReceivedRequest> awaitRequests(int count) {
    if (!DeliveryWatcher.pollUntil(() -> getRequests().size() >= count, DeliveryWatcher.TIMEOUT)) {
      throw new AssertionError(
          "Expected %d requests within %d s, but received %d."
              .formatted(count, DeliveryWatcher.TIMEOUT.toSeconds(), getRequests().size()));
    }
    return getRequests();
  }

  /** Deletes the recorded requests and the enqueued statuses, and restores the default of 200. */
  public synchronized void reset() {
    requests.clear();
    scriptedStatuses.clear();
    defaultStatus = OK;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handleExchange(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(
          recordRequest(exchange, exchange.getRequestBody().readAllBytes()), -1);
    }
  }

  /** Returns the status to respond with. */
  private synchronized int recordRequest(HttpExchange exchange, byte[] body) {
    var headers = new ArrayList<Map.Entry<String, String>>();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> values.forEach(value -> headers.add(Map.entry(name, value))));
    int status = Objects.requireNonNullElse(scriptedStatuses.poll(), defaultStatus);
    requests.add(
        new ReceivedRequest(
            exchange.getRequestMethod(),
            exchange.getRequestURI().toString(),
            Headers.copyOf(headers),
            body,
            status));
    return status;
  }

  private static int requireValidStatus(int status) {
    if (status < OK || status > 599) {
      throw new IllegalArgumentException(
          "status is %d, and must be from 200 to 599.".formatted(status));
    }
    return status;
  }
}
