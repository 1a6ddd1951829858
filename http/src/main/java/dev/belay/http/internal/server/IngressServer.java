package dev.belay.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The HTTP server that receives webhooks, with one listener on each ingress event loop. */
public final class IngressServer {
  private static final long TIMEOUT_CHECK_INTERVAL_MILLIS = 250;
  // Vert.x assigns one free port to all servers that request the same shared random port id.
  private static final AtomicInteger SHARED_PORT_ID_COUNTER = new AtomicInteger();

  private record Listener(ContextInternal loop, HttpServer server, long timeoutTimerId) {}

  private final List<Listener> listeners;
  private final int port;

  private IngressServer(List<Listener> listeners) {
    this.listeners = listeners;
    this.port = listeners.getFirst().server().actualPort();
  }

  public static IngressServer bind(
      List<ContextInternal> loops,
      String host,
      int port,
      Handler<HttpConnection> tlsHandler,
      Supplier<IngressConnectionManager> connectionManagerFactory) {
    var address =
        port == 0
            ? SocketAddress.sharedRandomPort(SHARED_PORT_ID_COUNTER.incrementAndGet(), host)
            : SocketAddress.inetSocketAddress(port, host);
    try {
      return new IngressServer(
          loops.stream()
              .map(loop ->
                  awaitResult(
                      bindListener(loop, address, tlsHandler, connectionManagerFactory.get())))
              .toList());
    } catch (CompletionException exception) {
      throw new ListenException(host, port, requireNonNull(exception.getCause()));
    }
  }

  private static Future<Listener> bindListener(
      ContextInternal loop,
      SocketAddress address,
      Handler<HttpConnection> tlsHandler,
      IngressConnectionManager connectionManager) {
    Promise<Void> startOnLoop = loop.promise();
    Future<Listener> listenerFuture =
        startOnLoop
            .future()
            .compose(_ ->
                loop.owner()
                    .createHttpServer(createServerOptions())
                    .connectionHandler(connection -> {
                      tlsHandler.handle(connection);
                      connectionManager.onConnection(connection);
                    })
                    .requestHandler(connectionManager::onRequest)
                    // Client disconnects are routine, so they are not logged.
                    .exceptionHandler(_ -> {})
                    .listen(address))
            .map(server ->
                new Listener(
                    loop,
                    server,
                    loop.owner()
                        .setPeriodic(
                            TIMEOUT_CHECK_INTERVAL_MILLIS,
                            _ -> connectionManager.expireConnections())));
    startOnLoop.complete();
    return listenerFuture;
  }

  private static HttpServerOptions createServerOptions() {
    return new HttpServerOptions()
        .setHttp2ClearTextEnabled(false)
        .setPerMessageWebSocketCompressionSupported(false)
        .setPerFrameWebSocketCompressionSupported(false)
        .setAcceptBacklog(4096);
  }

  public int getPort() {
    return port;
  }

  /**
   * Stops accepting connections, and blocks for up to {@code timeout} while open requests finish.
   */
  public void shutdown(Duration timeout) {
    awaitResult(
        Future.join(
            listeners.stream().map(listener -> listener.server().shutdown(timeout)).toList()));
    listeners.forEach(listener -> listener.loop().owner().cancelTimer(listener.timeoutTimerId()));
  }

  private static <T> T awaitResult(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
