package dev.belay.server.oidc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class OidcTransportTest {
  @Test
  void responseThatKeepsArrivingTimesOut() throws IOException {
    try (var listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      Thread.startVirtualThread(() -> sendSlowResponse(listener));
      var transport = new OidcTransport(() -> null, Duration.ofMillis(300));

      assertThatThrownBy(() ->
              transport.downloadText(URI.create("http://127.0.0.1:" + listener.getLocalPort())))
          .isInstanceOf(OidcException.class)
          .hasMessageMatching(".*(no complete response in 300ms|SocketTimeoutException).*");
    }
  }

  private static void sendSlowResponse(ServerSocket listener) {
    try (Socket socket = listener.accept()) {
      socket.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
      for (int byteCount = 0; byteCount < 1000; byteCount++) {
        socket.getOutputStream().write(' ');
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    } catch (IOException _) {
      // The client has closed the connection.
    }
  }
}
