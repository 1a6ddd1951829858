package dev.belay.http.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.http.RawHttpSocket;
import dev.belay.internal.ingest.MemoryBoundedIngress;
import dev.belay.internal.memory.MemoryBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the timeouts, memory limits and connection limit of the ingress server. */
class IngressLimitsTest extends IngressTestBase {
  private static final int MB = 1 << 20;

  @BeforeEach
  void startDefaultServer() {
    startServer(8 * MB, 4);
  }

  /**
   * Waits until the event loop has accepted and read all earlier connections, by making round trips
   * on a new connection.
   */
  private void awaitEventLoop() throws IOException {
    try (RawHttpSocket socket = connect()) {
      for (int i = 0; i < 3; i++) {
        socket.write("GET / HTTP/1.1\n\n").readMessage();
      }
    }
  }

  private void advanceClockAndAssertClosed(long delayMillis, RawHttpSocket socket)
      throws IOException {
    nowMillis.addAndGet(delayMillis);
    assertThat(socket.awaitClose()).isZero();
  }

  @Test
  void connectionWithoutRequestIsClosedAtReadTimeout() throws Exception {
    RawHttpSocket socket = connect();
    awaitEventLoop();
    advanceClockAndAssertClosed(MemoryBoundedIngress.READ_TIMEOUT_MILLIS, socket);
  }

  @Test
  void slowHeadersTimeOutOnKeepAliveConnection() throws Exception {
    RawHttpSocket socket = connect().write(formatRequestHeaders("stripe", 0));
    completeNextRequestAndAssertOk(socket);
    socket.write("POST /in/str");
    awaitEventLoop();
    nowMillis.addAndGet(MemoryBoundedIngress.READ_TIMEOUT_MILLIS - 1000);
    socket.write("i");
    advanceClockAndAssertClosed(1000, socket);
  }

  @Test
  void keepAliveConnectionStaysOpenUntilIdleTimeout() throws Exception {
    RawHttpSocket socket = connect().write(formatRequestHeaders("stripe", 0));
    completeNextRequestAndAssertOk(socket);
    RawHttpSocket unusedSocket = connect();
    awaitEventLoop();
    advanceClockAndAssertClosed(IngressLimits.IDLE_TIMEOUT_MILLIS - 1, unusedSocket);
    completeNextRequestAndAssertOk(socket.write(formatRequestHeaders("stripe", 0)));
    advanceClockAndAssertClosed(IngressLimits.IDLE_TIMEOUT_MILLIS, socket);
  }

  @Test
  void bodyTimesOutOnlyBelowMinimumRate() throws Exception {
    RawHttpSocket slowSocket = startUpload("stripe", MB);
    RawHttpSocket steadySocket = startUpload("stripe", 80_001);
    nowMillis.addAndGet(MemoryBoundedIngress.READ_TIMEOUT_MILLIS - 1000);
    slowSocket.write("x");
    steadySocket.write(new byte[80_000]);
    awaitEventLoop();
    nowMillis.addAndGet(1000);
    assertThat(slowSocket.readMessage().getStatus()).isEqualTo(408);
    completeNextRequestAndAssertOk(steadySocket.write("x"));
    advanceClockAndAssertClosed(IngressLimits.LINGER_TIMEOUT_MILLIS, slowSocket);
  }

  @Test
  void uploadWaitsForMemoryWithoutBlockingOtherSources() throws Exception {
    startServer(8 * MB, 100);
    RawHttpSocket firstSocket =
        connect().write(formatRequestHeaders("github", 4 * MB)).write(new byte[4 * MB]);
    PendingRequest pendingRequest = pendingRequests.take();

    RawHttpSocket secondSocket = startUpload("github", 2 * MB).write("x");
    awaitEventLoop();
    completeNextRequestAndAssertOk(
        connect().write(formatRequestHeaders("github", 1000)).write(new byte[1000]));
    completeNextRequestAndAssertOk(
        connect().write(formatRequestHeaders("stripe", 2 * MB)).write(new byte[2 * MB]));

    pendingRequest.response().complete(OK_RESPONSE);
    firstSocket.readMessage();
    assertThat(
            completeNextRequestAndAssertOk(secondSocket.write(new byte[2 * MB - 1]))
                .request()
                .body())
        .hasSize(2 * MB)
        .startsWith('x');
  }

  @Test
  void uploadIsRejectedWith503WhenMemoryWaitTimesOut() throws Exception {
    connect().write(formatRequestHeaders("github", 4 * MB)).write(new byte[4 * MB]);
    pendingRequests.take();
    RawHttpSocket secondSocket = startUpload("github", 4 * MB).write("x");
    awaitEventLoop();
    nowMillis.addAndGet(MemoryBudget.MAX_WAIT_MILLIS);
    assertThat(secondSocket.write(new byte[4 * MB - 1]).readMessage().getStatus()).isEqualTo(503);
    assertThat(pendingRequests).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"4194304, 4, false", "1048576, 32, false", "200000, 48, false", "1048576, 32, true"})
  void burstLargerThanMemoryBudgetIsReceivedIntact(int bodyBytes, int senderCount, boolean chunked)
      throws Exception {
    startServer(8 * MB, 100);
    byte[] body = new byte[bodyBytes];
    new Random(1).nextBytes(body);
    String requestHeaders =
        chunked
            ? "POST /in/github HTTP/1.1\nTransfer-Encoding: chunked\n\n%x\n".formatted(bodyBytes)
            : formatRequestHeaders("github", bodyBytes);
    ExecutorService executor = Executors.newCachedThreadPool();
    var statuses = new ArrayList<Future<Integer>>();
    for (int i = 0; i < senderCount; i++) {
      RawHttpSocket socket = connect();
      statuses.add(
          executor.submit(() ->
              socket
                  .write(requestHeaders)
                  .write(body)
                  .write(chunked ? "\n0\n\n" : "")
                  .readMessage()
                  .getStatus()));
    }
    executor.shutdown();
    for (int i = 0; i < senderCount; i++) {
      PendingRequest pendingRequest = pendingRequests.take();
      assertThat(Arrays.mismatch(pendingRequest.request().body(), body)).isEqualTo(-1);
      pendingRequest.response().complete(OK_RESPONSE);
    }
    for (Future<Integer> status : statuses) {
      assertThat(status.get()).isEqualTo(200);
    }
  }

  @Test
  void headersAndPipelinedRequestsCountTowardMemoryBudget() throws Exception {
    startServer(64 << 10, 4);
    assertThat(connect().write("GET / HTTP/1.1\nX: " + "x".repeat(30_000) + "\n").awaitClose())
        .isZero();
    assertThat(connect().write("GET /in/stripe HTTP/1.1\n\n".repeat(200)).awaitClose()).isZero();
    pendingRequests.clear();
    completeNextRequestAndAssertOk(connect().write(formatRequestHeaders("stripe", 0)));
  }

  @Test
  void contentLengthAloneReservesNoMemory() throws Exception {
    startUpload("github", 4 * MB);
    startUpload("github", 4 * MB);
    assertThat(
            completeNextRequestAndAssertOk(startUpload("github", 4 * MB).write(new byte[4 * MB]))
                .request()
                .body())
        .hasSize(4 * MB);
  }

  @Test
  void abortedUploadReleasesItsMemory() throws Exception {
    for (int i = 0; i < 3; i++) {
      RawHttpSocket socket = startUpload("github", 4 * MB).write(new byte[4 * MB - 1]);
      socket.underlyingSocket.shutdownOutput();
      assertThat(socket.awaitClose()).isZero();
      awaitEventLoop();
    }
  }

  @Test
  void connectionLimitEvictsLeastRecentlyUsedIdleConnection() throws Exception {
    RawHttpSocket waitingSocket = connect().write(formatRequestHeaders("stripe", 0));
    PendingRequest pendingRequest = pendingRequests.take();
    RawHttpSocket oldestSocket = connect();
    connect();
    connect();
    completeNextRequestAndAssertOk(connect().write(formatRequestHeaders("stripe", 0)));
    assertThat(oldestSocket.awaitClose()).isZero();
    pendingRequest.response().complete(OK_RESPONSE);
    assertThat(waitingSocket.readMessage().getStatus()).isEqualTo(200);
  }
}
