package dev.belay.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.internal.concurrent.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The HTTP server behind the demo's destinations: a shop with transient failures and one bug, and
 * the tenants' endpoints.
 */
final class DemoReceiver implements AutoCloseable {
  /** A request whose body contains this text gets a 422, unless it is a replay. */
  static final String UNKNOWN_ORDER_MARKER = "unknown";

  private static final int REQUESTS_PER_FAILURE = 40;

  private final ExecutorService executor =
      Executors.newFixedThreadPool(8, DaemonThreads.createFactory("demo"));
  private final HttpServer server;
  private final AtomicLong requestCount = new AtomicLong();
  private final AtomicLong paymentCount = new AtomicLong();
  private volatile boolean unavailable;

  DemoReceiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handleRequest);
    server.setExecutor(executor);
    server.start();
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void setUnavailable(boolean unavailable) {
    this.unavailable = unavailable;
  }

  /**
   * Returns the number of accepted payments for known orders. They are not deduplicated, so a
   * duplicate delivery counts twice.
   */
  long getPaymentCount() {
    return paymentCount.get();
  }

  @Override
  public void close() {
    server.stop(0);
    executor.shutdownNow();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      boolean isUnknownOrder =
          new String(exchange.getRequestBody().readAllBytes(), UTF_8)
              .contains(UNKNOWN_ORDER_MARKER);
      if (path.startsWith("/tenants/")) {
        boolean shouldFail =
            path.endsWith("/initech") && ThreadLocalRandom.current().nextInt(3) == 0;
        sendResponse(exchange, shouldFail ? 500 : 200, shouldFail ? "Internal Server Error" : "ok");
      } else if (unavailable) {
        sendResponse(exchange, 503, "{\"error\":\"the database is restarting\"}");
      } else if (isUnknownOrder && !exchange.getRequestHeaders().containsKey("belay-replay")) {
        sendResponse(exchange, 422, "{\"error\":\"no such order\"}");
      } else if (requestCount.incrementAndGet() % REQUESTS_PER_FAILURE == 0) {
        sendResponse(exchange, 500, "{\"error\":\"deadlock detected\"}");
      } else {
        boolean isPayment = path.equals("/payments");
        if (isPayment && !isUnknownOrder) {
          paymentCount.incrementAndGet();
        }
        exchange
            .getResponseHeaders()
            .add("belay-outcome", isPayment ? "order-paid" : "tracking-updated");
        sendResponse(exchange, 200, "{\"ok\":true}");
      }
    }
  }

  private static void sendResponse(HttpExchange exchange, int status, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}
