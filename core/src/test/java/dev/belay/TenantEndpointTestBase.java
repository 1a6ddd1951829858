package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.destination.HttpTarget;
import dev.belay.model.Message;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.sending.EndpointService;
import dev.belay.sending.MessageService;
import dev.belay.sending.SendingService;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/**
 * Provides a tenant {@code acme} with an endpoint {@code main}, whose responses the test controls.
 */
abstract class TenantEndpointTestBase extends EmbeddedBelayTestBase {
  static final String MASTER_KEY = Base64.getEncoder().encodeToString(new byte[32]);
  static final PageRequest FIRST_PAGE = PageRequest.first(PageRequest.MAX_LIMIT);
  static final String ENDPOINT_URL = "https://hooks.example.com/in";

  final List<String> acceptedPayloads = new CopyOnWriteArrayList<>();
  volatile ToIntFunction<String> statusByPayload = _ -> 200;
  volatile String responseBody = "";
  SendingService sending;
  Tenant tenant;
  EndpointService endpoints;
  MessageService messages;

  void startWithEndpoint(Map<String, Object> outboundSettings) {
    restartWithMasterKey(MASTER_KEY, outboundSettings);
    endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL).withUid("main"));
  }

  /** Restarts Belay with {@code masterKey}, or with no {@code master-key} setting if it is null. */
  void restartWithMasterKey(String masterKey, Map<String, Object> outboundSettings) {
    startBelay(builder -> {
      builder.set("outbound", outboundSettings).transport(new ScriptedTransport());
      if (masterKey != null) {
        builder.set("master-key", masterKey);
      }
    });
    sending = belay.sending();
    tenant = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    endpoints = sending.getEndpointService(tenant);
    messages = sending.getMessageService(tenant);
  }

  /** Publishes the payload {@code ["name"]}, and returns the message's id. */
  String publishMessage(String name, String orderingKey) {
    return sending
        .publishAndCommit(
            "acme", NewMessage.json("t", "[\"" + name + "\"]").orderingKey(orderingKey))
        .id();
  }

  List<String> getAcceptedNames() {
    return acceptedPayloads.stream().map(payload -> payload.replaceAll("[\\[\\]\"]", "")).toList();
  }

  EndpointDelivery getDelivery(String messageId) {
    return messages.listMessageDeliveries(messageId).getFirst();
  }

  void awaitStatus(String messageId, MessageStatus expected) {
    waitUntilAsserted(() -> assertThat(getDelivery(messageId).status()).isEqualTo(expected));
  }

  void setEndpointDisabled(boolean disabled) {
    endpoints.updateEndpoint("main", settings -> settings.withDisabled(disabled));
  }

  final class ScriptedTransport implements Transport {
    @Override
    public String getTypeName() {
      return HttpTarget.TYPE_NAME;
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      String payload = new String(message.event().payload().body(), UTF_8);
      int status = statusByPayload.applyAsInt(payload);
      if (status != 200) {
        return CompletableFuture.completedFuture(
            new AttemptResult.HttpError(status, responseBody.getBytes(UTF_8), null));
      }
      acceptedPayloads.add(payload);
      return CompletableFuture.completedFuture(
          new AttemptResult.Accepted(status, responseBody.getBytes(UTF_8), null));
    }
  }
}
