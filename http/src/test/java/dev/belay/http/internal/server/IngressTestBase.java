package dev.belay.http.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.http.RawHttpSocket;
import dev.belay.http.internal.VertxNetwork;
import dev.belay.internal.ingest.MemoryBoundedIngress;
import dev.belay.internal.ingest.MemoryBoundedIngress.EarlyRejection;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/**
 * Runs the real ingress server on a manual clock, with a fake {@link MemoryBoundedIngress} whose
 * responses the test completes.
 */
@Timeout(60)
abstract class IngressTestBase {
  static final int MAX_BODY_BYTES = 4 << 20;
  static final Answer OK_RESPONSE =
      new Answer(200, Headers.of("X-Seen", "yes"), "ok".getBytes(UTF_8));

  record PendingRequest(String source, Request request, CompletableFuture<Answer> response) {}

  final BlockingQueue<PendingRequest> pendingRequests = new LinkedBlockingQueue<>();
  final AtomicLong nowMillis = new AtomicLong();
  final VertxNetwork network = new VertxNetwork(0);
  private final List<RawHttpSocket> sockets = new ArrayList<>();
  IngressServer ingressServer;
  private volatile MemoryBudget budget;

  final MemoryBoundedIngress fakeIngress =
      new MemoryBoundedIngress() {
        @Override
        public Integer bodyLimit(String source) {
          return Set.of("stripe", "github").contains(source) ? MAX_BODY_BYTES : null;
        }

        @Override
        public MemoryBudget getMemoryBudget() {
          return budget;
        }

        @Override
        public long getMaxMemoryWaitMillis(String source) {
          return MemoryBudget.MAX_WAIT_MILLIS;
        }

        @Override
        public CompletableFuture<Answer> receive(
            String source, Request request, MemoryReservation reservation) {
          return receive(source, request);
        }

        @Override
        public CompletableFuture<Answer> receive(String source, Request request) {
          var response = new CompletableFuture<Answer>();
          pendingRequests.add(new PendingRequest(source, request, response));
          return response;
        }

        @Override
        public Answer rejectRequest(String source, String peer, EarlyRejection reason) {
          int status =
              switch (reason) {
                case UNKNOWN_SOURCE -> 404;
                case TOO_LARGE -> 413;
                case TOO_SLOW -> 408;
                case OVERLOADED -> 503;
                case MALFORMED -> 400;
                case URL_TOO_LONG -> 414;
                case HEADERS_TOO_LARGE -> 431;
              };
          return new Answer(status, Headers.NONE, new byte[0]);
        }
      };

  void startServer(long budgetBytes, int maxConnections) {
    budget = new MemoryBudget(budgetBytes, nowMillis::get);
    var limits = new IngressLimits(maxConnections);
    ingressServer =
        network.listen(
            "127.0.0.1",
            0,
            _ -> {},
            () ->
                new IngressConnectionManager(
                    fakeIngress,
                    request -> request.response().end("other"),
                    limits,
                    nowMillis::get));
  }

  @AfterEach
  void closeResources() throws IOException {
    for (RawHttpSocket socket : sockets) {
      socket.close();
    }
    network.close();
  }

  RawHttpSocket connect() throws IOException {
    RawHttpSocket socket = RawHttpSocket.connect(ingressServer.getPort());
    sockets.add(socket);
    return socket;
  }

  static String formatRequestHeaders(String source, long contentLength) {
    return "POST /in/"
        + source
        + " HTTP/1.1\nHost: belay\nContent-Length: "
        + contentLength
        + "\n\n";
  }

  /** Sends the request headers and waits for 100 Continue. The caller writes the body. */
  RawHttpSocket startUpload(String source, long contentLength) throws IOException {
    RawHttpSocket socket =
        connect()
            .write(
                formatRequestHeaders(source, contentLength)
                    .replace("\n\n", "\nExpect: 100-continue\n\n"));
    assertThat(socket.readMessage().getStatus()).isEqualTo(100);
    return socket;
  }

  /** Completes the next pending request with a 200, and asserts that {@code socket} receives it. */
  PendingRequest completeNextRequestAndAssertOk(RawHttpSocket socket) throws Exception {
    PendingRequest pendingRequest = pendingRequests.take();
    pendingRequest.response.complete(OK_RESPONSE);
    assertThat(socket.readMessage().getStatus()).isEqualTo(200);
    return pendingRequest;
  }
}
