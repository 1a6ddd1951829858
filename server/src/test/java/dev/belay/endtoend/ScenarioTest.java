package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.http.internal.VertxNetwork;
import dev.belay.http.internal.server.IngressServer;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.ingest.TestRequestFactory;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SearchFilter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the scenarios of docs/guides/ordering.md with its example configuration, over loopback
 * sockets.
 */
class ScenarioTest {
  private final RecordingHttpServer receiver = new RecordingHttpServer();
  private final OffsetClockScheduler clock = new OffsetClockScheduler();
  private final VertxNetwork network = VertxNetwork.start();
  private EngineConfig configuration;
  private Engine engine;
  private IngressServer ingressServer;

  @BeforeEach
  void startGateway(@TempDir Path directory) throws IOException {
    String yaml =
        Files.readString(Path.of("../examples/order/belay.yaml"))
            .replace("http://localhost:3000", receiver.getUrl());
    configuration = ConfigReader.read(yaml, directory.resolve("belay.yaml"), Map.of());
    engine =
        Engine.open(
            EngineMode.Embedded.DEFAULT,
            configuration,
            TransportRegistry.of(network.getTransport()),
            clock);
    engine.start();
    ingressServer =
        network.listen("127.0.0.1", 0, engine.getIngress(), request -> request.response().end());
  }

  @AfterEach
  void stopGateway() {
    try (receiver;
        clock;
        network) {
      engine.close();
    }
  }

  private String computeSignature(String source, String body) {
    return TestRequestFactory.createRequest(
            configuration.sources().get(source), body.getBytes(UTF_8), clock.instant())
        .headers()
        .getFirst("X-Signature");
  }

  private GatewayClient.Response sendSigned(String source, String body) {
    return GatewayClient.sendRequest(
        "POST",
        "http://127.0.0.1:" + ingressServer.getPort() + "/in/" + source,
        body,
        "X-Signature",
        computeSignature(source, body));
  }

  private void sendStages(String source, String entityType, String idPrefix, String... stages) {
    for (String stage : stages) {
      sendSigned(
              source,
              "{\"id\":\"%s%s\",\"type\":\"%s.%s\",\"%s\":\"1\"}"
                  .formatted(idPrefix, stage, entityType, stage, entityType))
          .assertOkAndParseJson();
    }
  }

  private int countDeliveries(DeliveryState state) {
    return engine
        .getOperations()
        .searchDeliveries(
            SearchFilter.parse(Map.of("state", state.toString()), clock.instant()),
            PageRequest.first(1000))
        .data()
        .size();
  }

  private List<String> listReceivedTypes() {
    return receiver.getRequests().stream().map(request -> request.getHeader("belay-type")).toList();
  }

  @Test
  void paymentRetriedAfterLostResponseIsDeliveredOnce() throws IOException {
    String body = "{\"id\":\"pay_1\",\"type\":\"payment.succeeded\"}";
    try (var nonReadingSocket =
        new Socket(InetAddress.getLoopbackAddress(), ingressServer.getPort())) {
      nonReadingSocket
          .getOutputStream()
          .write(
              "POST /in/payments HTTP/1.1\r\nHost: belay\r\nX-Signature: %s\r\nContent-Length: %d\r\n\r\n%s"
                  .formatted(computeSignature("payments", body), body.length(), body)
                  .getBytes(UTF_8));
      createConditionFactory().until(() -> countDeliveries(DeliveryState.DELIVERED) == 1);
    }
    var retryResponse = sendSigned("payments", body).assertOkAndParseJson();
    assertThat(retryResponse.path("duplicate").asBoolean()).isTrue();
    assertThat(receiver.getAcceptedBelayIds()).containsExactly(retryResponse.path("id").asString());
    assertThat(countDeliveries(DeliveryState.PENDING)).isZero();
  }

  @Test
  void shuffledShipmentEventsArriveInOrderEndingWithDelivered() {
    sendStages("carrier", "shipment", "", "in_transit", "delivered", "created", "picked_up");
    createConditionFactory().until(() -> countDeliveries(DeliveryState.DELIVERED) == 4);
    sendStages("carrier", "shipment", "", "in_transit");
    sendStages("carrier", "shipment", "again-", "picked_up");
    createConditionFactory().until(() -> countDeliveries(DeliveryState.SKIPPED) == 1);
    assertThat(listReceivedTypes())
        .containsExactly(
            "shipment.created", "shipment.picked_up", "shipment.in_transit", "shipment.delivered");
  }

  @Test
  void shuffledOrderEventsArriveInOrderEndingWithCancelled() {
    sendStages("orders", "order", "", "cancelled", "paid", "created");
    createConditionFactory().until(() -> countDeliveries(DeliveryState.DELIVERED) == 3);
    sendStages("orders", "order", "again-", "paid");
    createConditionFactory().until(() -> countDeliveries(DeliveryState.SKIPPED) == 1);
    assertThat(listReceivedTypes())
        .containsExactly("order.created", "order.paid", "order.cancelled");
  }

  @Test
  void outageLongerThanRetryScheduleLosesNoEvents() {
    receiver.respondWith(503, "down");
    IntStream.range(0, 500)
        .parallel()
        .forEach(eventNumber ->
            sendSigned("payments", "{\"id\":\"pay_" + eventNumber + "\"}").assertOkAndParseJson());
    for (int elapsedHours = 0; elapsedHours < 48; elapsedHours += 2) {
      int attemptCount = receiver.getRequests().size();
      createConditionFactory()
          .until(() -> {
            clock.advance(ofSeconds(10));
            return receiver.getRequests().size() > attemptCount;
          });
      clock.advance(ofHours(2));
    }
    assertThat(countDeliveries(DeliveryState.PENDING)).isEqualTo(500);
    assertThat(receiver.getRequests())
        .as("attempts during the outage, which should only be circuit breaker probes")
        .hasSizeLessThan(500);

    receiver.respondWith(200, "");
    createConditionFactory()
        .until(() -> {
          clock.advance(ofSeconds(1));
          return countDeliveries(DeliveryState.DELIVERED) == 500;
        });
    assertThat(receiver.getAcceptedBelayIds()).hasSize(500).doesNotHaveDuplicates();
  }
}
