package dev.belay.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.belay.http.internal.VertxNetwork;
import dev.belay.http.internal.server.IngressServer;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.Headers;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs Belay with a real ingress server and a real receiving application, both on loopback. */
@Timeout(60)
abstract class GatewayTestBase {
  static final String SECRET = "secret";

  @TempDir Path directory;
  private final BlockingQueue<RawHttpSocket.RawMessage> deliveredRequests =
      new LinkedBlockingQueue<>();
  private final VertxNetwork network = VertxNetwork.start();
  private HttpServer receiverServer;
  private IngressServer ingressServer;
  Engine engine;

  /** Starts Belay with {@code sources}, each written as {@code "name: key: value, key: value"}. */
  void startGateway(String... sources) throws IOException {
    receiverServer =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiverServer.createContext(
        "/",
        exchange -> {
          var headers = new ArrayList<String>();
          exchange
              .getRequestHeaders()
              .forEach((name, values) ->
                  values.forEach(value -> Collections.addAll(headers, name, value)));
          deliveredRequests.add(
              new RawHttpSocket.RawMessage(
                  exchange.getRequestURI().toString(),
                  Headers.of(headers.toArray(String[]::new)),
                  exchange.getRequestBody().readAllBytes()));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    receiverServer.start();
    String yaml =
        "destinations: {app: {url: 'http://127.0.0.1:"
            + receiverServer.getAddress().getPort()
            + "/', ordered: true}}\nsources:\n"
            + Stream.of(sources)
                .map(source -> "  " + source.replaceFirst(":", ": {to: app,") + "}\n")
                .collect(Collectors.joining());
    EngineConfig config =
        ConfigReader.read(yaml, directory.resolve("belay.yaml"), Map.of("PASTED", SECRET + "\n"));
    engine =
        Engine.open(
            EngineMode.Embedded.DEFAULT,
            config,
            TransportRegistry.of(network.getTransport()),
            null);
    engine.start();
    ingressServer =
        network.listen("127.0.0.1", 0, engine.getIngress(), request -> request.response().end());
  }

  @AfterEach
  void stopGateway() {
    engine.close();
    network.close();
    receiverServer.stop(0);
  }

  RawHttpSocket connect() throws IOException {
    return RawHttpSocket.connect(ingressServer.getPort());
  }

  /**
   * Writes a request to {@code socket}.
   *
   * @param target the source name, with an optional query
   * @param headers complete header lines
   */
  static RawHttpSocket writeRequest(
      RawHttpSocket socket, String method, String target, byte[] body, String... headers)
      throws IOException {
    String headerLines = Stream.of(headers).map(line -> line + "\n").collect(Collectors.joining());
    return socket
        .write(
            method
                + " /in/"
                + target
                + " HTTP/1.1\nHost: localhost\nContent-Length: "
                + body.length
                + "\n"
                + headerLines
                + "\n")
        .write(body);
  }

  RawHttpSocket.RawMessage sendRequest(String method, String target, byte[] body, String... headers)
      throws IOException {
    try (RawHttpSocket socket = connect()) {
      return writeRequest(socket, method, target, body, headers).readMessage();
    }
  }

  RawHttpSocket.RawMessage post(String target, String body, String... headers) throws IOException {
    return sendRequest("POST", target, body.getBytes(UTF_8), headers);
  }

  /**
   * Asserts that exactly {@code expectedCount} events are stored, and waits until the application
   * receives them.
   */
  List<RawHttpSocket.RawMessage> awaitDeliveries(int expectedCount) throws InterruptedException {
    assertThat(listEvents()).hasSize(expectedCount);
    var requests = new ArrayList<RawHttpSocket.RawMessage>();
    while (requests.size() < expectedCount) {
      requests.add(deliveredRequests.take());
    }
    return requests;
  }

  List<EventSummary> listEvents() {
    return engine
        .getOperations()
        .searchEvents(SearchFilter.ANY, PageRequest.first(PageRequest.MAX_LIMIT))
        .data();
  }

  static String getBodyText(RawHttpSocket.RawMessage message) {
    return new String(message.body(), UTF_8);
  }

  static byte[] computeHmac(String algorithm, byte[] message) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(algorithm);
    mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), algorithm));
    return mac.doFinal(message);
  }

  static String computeHexHmac(byte[] message) throws GeneralSecurityException {
    return HexFormat.of().formatHex(computeHmac("HmacSHA256", message));
  }

  static String computeHexHmac(String message) throws GeneralSecurityException {
    return computeHexHmac(message.getBytes(UTF_8));
  }

  static long getEpochSecond() {
    return Instant.now().getEpochSecond();
  }
}
