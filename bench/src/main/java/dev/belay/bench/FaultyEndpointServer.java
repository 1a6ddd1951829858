package dev.belay.bench;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;

/**
 * Serves tenant endpoints on loopback. While {@code faultsEnabled} is set, each path in {@code
 * PATHS} fails in its own way.
 */
final class FaultyEndpointServer implements AutoCloseable {
  static final List<String> PATHS = List.of("/hangs", "/throttles", "/flaps");

  private static final long FLAP_INTERVAL_MILLIS = 3_000;

  private final Vertx vertx = Vertx.vertx();
  final int port;
  volatile boolean faultsEnabled;

  FaultyEndpointServer() {
    port =
        vertx
            .createHttpServer(new HttpServerOptions().setAcceptBacklog(4096))
            .requestHandler(request -> request.endHandler(_ -> respond(request)))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  private void respond(HttpServerRequest request) {
    int status =
        switch (faultsEnabled ? request.path() : "") {
          case "/hangs" -> 0;
          case "/throttles" -> 429;
          case "/flaps" -> System.currentTimeMillis() / FLAP_INTERVAL_MILLIS % 2 == 0 ? 500 : 200;
          default -> 200;
        };
    if (status != 0) {
      request.response().setStatusCode(status).end();
    }
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
