package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScheduledMessageTest extends TenantEndpointTestBase {
  @Test
  void messageGoesToTheEndpointsThatSubscribeAtItsTimeAlsoAfterARestart() {
    startWithEndpoint(Map.of("max-age", "1h"));
    String laterId = schedule("later", Duration.ofDays(2));
    schedule("soon", Duration.ofHours(2));
    messages.eraseContent(schedule("erased", Duration.ofHours(2)));
    schedule("past", Duration.ofHours(-1));
    waitUntilAsserted(() -> assertThat(getAcceptedNames()).containsExactly("past"));

    clock.advance(Duration.ofHours(2));
    waitUntilAsserted(() -> assertThat(getAcceptedNames()).containsExactly("past", "soon"));
    assertThat(messages.listMessageDeliveries(laterId)).isEmpty();

    setEndpointDisabled(true);
    endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL).withUid("new"));
    restartWithMasterKey(MASTER_KEY, Map.of("max-age", "1h"));
    clock.advance(Duration.ofDays(2));

    waitUntilAsserted(() ->
        assertThat(messages.listMessageDeliveries(laterId))
            .extracting(EndpointDelivery::status)
            .containsExactly(MessageStatus.FAIL, MessageStatus.SUCCESS));
    assertThat(getAcceptedNames()).containsExactly("past", "soon", "later");
    assertThat(messages.listEndpointDeliveries("new", MessageFilter.ANY, FIRST_PAGE).data())
        .singleElement()
        .satisfies(delivery ->
            assertThat(delivery.message().deliverAt()).isAfter(delivery.message().timestamp()));
    assertThat(messages.listEndpointAttempts("new", MessageFilter.ANY, FIRST_PAGE).data())
        .extracting(EndpointAttempt::manual)
        .containsExactly(false);
  }

  @Test
  void messagesOfMoreTenantsThanOneStepTakesAllArrive() {
    startWithEndpoint(Map.of());
    Instant deliverAt = clock.instant().plus(Duration.ofHours(1));
    var expectedNames = new ArrayList<String>();
    for (int index = 0; index < 40; index++) {
      String name = "t" + index;
      Tenant recipient = sending.getTenantService().getOrCreateTenant(TenantSettings.of(name));
      sending.getEndpointService(recipient).createEndpoint(EndpointSettings.of(ENDPOINT_URL));
      sending.publishAndCommit(
          name, NewMessage.json("t", "[\"" + name + "\"]").deliverAt(deliverAt));
      expectedNames.add(name);
    }

    clock.advance(Duration.ofHours(1));

    waitUntilAsserted(
        () -> assertThat(getAcceptedNames()).containsExactlyInAnyOrderElementsOf(expectedNames));
  }

  @Test
  void retentionKeepsAMessageUntilItsTime() {
    startBelay(builder ->
        builder
            .set("retention", "1h")
            .set("master-key", MASTER_KEY)
            .transport(new ScriptedTransport()));
    sending = belay.sending();
    tenant = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    messages = sending.getMessageService(tenant);
    String scheduledId = schedule("scheduled", Duration.ofDays(1));
    String plainId = publishMessage("plain", "k");

    clock.advance(Duration.ofHours(3));

    waitUntilAsserted(() -> assertThat(messages.findMessage(plainId)).isEmpty());
    assertThat(messages.getMessage(scheduledId).isErased()).isFalse();
  }

  @Test
  void distantTimeAndOrderingKeyAreRejected() {
    startWithEndpoint(Map.of());

    assertThatThrownBy(() -> schedule("a", Duration.ofDays(31)))
        .hasMessageContaining("deliverAt can be at most 30 days");
    assertThatThrownBy(() ->
            sending.publishAndCommit(
                "acme", NewMessage.json("t", "{}").deliverAt(clock.instant()).orderingKey("k")))
        .hasMessageContaining("orderingKey");
  }

  private String schedule(String name, Duration delay) {
    return sending
        .publishAndCommit(
            "acme",
            NewMessage.json("t", "[\"" + name + "\"]").deliverAt(clock.instant().plus(delay)))
        .id();
  }
}
