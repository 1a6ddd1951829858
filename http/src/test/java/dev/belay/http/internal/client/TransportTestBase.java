package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.http.ManualClockScheduler;
import dev.belay.http.RawHttpSocket;
import dev.belay.http.internal.VertxNetwork;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.model.QueueId;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.RetryPolicy;
import dev.belay.spi.Transport;
import dev.belay.spi.TypeFilter;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * Provides the real HTTP transport on a manual clock, and a raw loopback receiver that the test
 * controls.
 */
@Timeout(60)
abstract class TransportTestBase {
  static final String OK_RESPONSE = "HTTP/1.1 200 OK\nContent-Length: 0\n\n";
  static final DeliveryId DELIVERY_ID = new DeliveryId(new EventId(7, 0xABCDEF), 1);
  static final Duration TIMEOUT = ofSeconds(15);

  final VertxNetwork network = new VertxNetwork(0);
  final ManualClockScheduler clock = new ManualClockScheduler(network.getLoop());
  final List<AutoCloseable> resources = new ArrayList<>();
  Transport transport = createTransport(new SystemResolver());
  ServerSocket receiver;

  @BeforeEach
  void startReceiver() throws IOException {
    receiver = closeAfterTest(new ServerSocket(0, 200, NetUtil.LOCALHOST4));
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    network.close();
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    resources.add(resource);
    return resource;
  }

  /** Creates a transport with {@code authorities} in place of Java's trust store, if any. */
  Transport createTransport(HostResolver resolver, X509Certificate... authorities) {
    return network.createTransport(
        clock,
        resolver,
        resolver,
        authorities.length == 0 ? null : TestCertificate.createTrustStore(authorities));
  }

  /** Returns a configuration that lets tenants' endpoints use {@code allowedNetworks}. */
  static OutboundConfig createOutboundConfig(String extraYaml, String... allowedNetworks) {
    String yaml =
        "outbound: {allow-networks: [%s]%s}"
            .formatted(String.join(", ", allowedNetworks), extraYaml);
    return ConfigReader.read(yaml, Path.of("belay.yaml"), Map.of()).outbound();
  }

  CompletableFuture<AttemptResult> sendToEndpoint(
      OutboundConfig outbound, String name, String url) {
    return transport.send(
        outbound.createDestination(
            QueueId.ofEndpoint("acme", name),
            new EndpointTarget(
                HttpUrl.parse(url), Headers.NONE, List.of(), outbound.createOperatorSettings()),
            null),
        createMessage("{}".getBytes(UTF_8)));
  }

  String getReceiverUrl() {
    return "http://127.0.0.1:" + receiver.getLocalPort() + "/hook";
  }

  RawHttpSocket acceptConnection() throws IOException {
    receiver.setSoTimeout(60_000);
    return closeAfterTest(new RawHttpSocket(receiver.accept()));
  }

  CompletableFuture<AttemptResult> sendMessage() {
    return sendMessage(getReceiverUrl());
  }

  CompletableFuture<AttemptResult> sendMessage(String url) {
    return transport.send(
        createDestination("shop", HttpTarget.of(url)), createMessage("{}".getBytes(UTF_8)));
  }

  CompletableFuture<AttemptResult> sendMessage(byte[] body) {
    return transport.send(
        createDestination("shop", HttpTarget.of(getReceiverUrl())), createMessage(body));
  }

  /**
   * Accepts a connection, reads one request and writes {@code response}. The connection stays open.
   */
  RawHttpSocket acceptAndRespond(String response) throws IOException {
    RawHttpSocket socket = acceptConnection();
    socket.readMessage();
    return socket.write(response);
  }

  static Destination createDestination(String name, HttpTarget target) {
    return new Destination(
        name, target, TypeFilter.ALL, TIMEOUT, 8, RetryPolicy.DEFAULT, null, null);
  }

  static Message createMessage(byte[] body) {
    return new Message(
        DELIVERY_ID,
        createEvent(null, null, new Payload("POST", null, Headers.NONE, body)),
        1,
        0,
        false);
  }

  /** Returns {@code message} with the signature that an attempt at the current time would have. */
  Message signMessage(Destination destination, Message message) {
    Headers signatureHeaders =
        destination
            .profile()
            .signer()
            .sign(message.id(), message.event().payload().body(), clock.instant());
    return new Message(
        message.delivery(),
        message.event(),
        message.attempt(),
        message.replay(),
        message.stale(),
        message.relayRound(),
        signatureHeaders);
  }

  static Event createEvent(String type, String key, Payload payload) {
    return new Event("stripe", null, type, key, null, Instant.EPOCH, null, null, payload);
  }

  static AttemptResult.Accepted assertAccepted(CompletableFuture<AttemptResult> attempt)
      throws Exception {
    return assertResult(attempt, AttemptResult.Accepted.class);
  }

  static <T extends AttemptResult> T assertResult(
      CompletableFuture<AttemptResult> attempt, Class<T> expectedType) throws Exception {
    AttemptResult result = attempt.get();
    assertThat(result).isInstanceOf(expectedType);
    return expectedType.cast(result);
  }
}
