package dev.belay.bench;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Accepts every request on loopback, and records the message ids that each path receives. */
final class CountingReceiver implements AutoCloseable {
  private static final Duration RESPONSE_DELAY =
      Duration.ofMillis(Integer.getInteger("delayMillis", 0));

  private final Map<String, Set<String>> messageIdsByPath = new ConcurrentHashMap<>();
  private final AtomicLong requestCount = new AtomicLong();
  private final HttpServer server;

  CountingReceiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            requestCount.incrementAndGet();
            messageIdsByPath
                .computeIfAbsent(
                    exchange.getRequestURI().getPath(), _ -> ConcurrentHashMap.newKeySet())
                .add(exchange.getRequestHeaders().getFirst("webhook-id"));
            LockSupport.parkNanos(RESPONSE_DELAY.toNanos());
            exchange.sendResponseHeaders(204, -1);
          }
        });
    server.setExecutor(Thread::startVirtualThread);
    server.start();
  }

  int getPort() {
    return server.getAddress().getPort();
  }

  long countRequests() {
    return requestCount.get();
  }

  int countPaths() {
    return messageIdsByPath.size();
  }

  long countPathsWithOneMessage() {
    return messageIdsByPath.values().stream().filter(ids -> ids.size() == 1).count();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
