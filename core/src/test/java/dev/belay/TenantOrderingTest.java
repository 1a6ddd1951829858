package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A tenant's dead letter holds its ordering key. */
class TenantOrderingTest extends TenantEndpointTestBase {
  private static final Map<String, Object> NO_RETRIES = Map.of("retry", List.of());
  private static final Map<String, Object> CONTINUE_ON_DEAD =
      Map.of("retry", List.of(), "on-dead", "continue");

  @Test
  void deadLetterHoldsOnlyItsKeyUntilItIsRecovered() {
    startWithEndpoint(NO_RETRIES);
    String createdId = publishDeadLetter();
    String cancelledId = publishMessage("cancelled", "order");
    awaitStatus(publishMessage("other", "other-order"), MessageStatus.SUCCESS);

    assertThat(messages.listEndpointDeliveries("main", MessageFilter.ANY, FIRST_PAGE).data())
        .extracting(
            delivery -> delivery.status() + " " + delivery.heldBy() + " " + delivery.holdsKey())
        .containsExactly("success null false", "pending " + createdId + " false", "fail null true");
    assertThat(getDelivery(cancelledId).heldBy()).isEqualTo(createdId);
    messages.resendMessage(cancelledId, "main");
    awaitStatus(publishMessage("later", "other-order"), MessageStatus.SUCCESS);
    messages.recoverMessages("main", Instant.EPOCH, null);

    waitUntilAsserted(() ->
        assertThat(getAcceptedNames()).containsExactly("other", "later", "created", "cancelled"));
  }

  @Test
  void messagesThatWereWaitingOrMissedWhileDisabledHoldTheirKeys() {
    startWithEndpoint(Map.of("retry", List.of("1h")));
    statusByPayload = _ -> 500;
    String waitingId = publishMessage("a-created", "a");
    awaitStatus(waitingId, MessageStatus.SENDING);
    setEndpointDisabled(true);
    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(10));
      assertThat(getDelivery(waitingId).status()).isEqualTo(MessageStatus.FAIL);
    });
    String missedId = publishMessage("b-created", "b");
    publishMessage("b-updated", "b");
    statusByPayload = _ -> 200;
    setEndpointDisabled(false);

    assertThat(getDelivery(publishMessage("a-cancelled", "a")).heldBy()).isEqualTo(waitingId);
    assertThat(getDelivery(publishMessage("b-cancelled", "b")).heldBy()).isEqualTo(missedId);
    assertThat(messages.recoverMessages("main", Instant.EPOCH, null).messageCount()).isEqualTo(3);

    waitUntilAsserted(() ->
        assertThat(getAcceptedNames())
            .hasSize(5)
            .containsSubsequence("a-created", "a-cancelled")
            .containsSubsequence("b-created", "b-updated", "b-cancelled"));
  }

  @Test
  void retentionDeletesMissedMessageAndReleasesItsKey() {
    startWithEndpoint(NO_RETRIES);
    setEndpointDisabled(true);
    publishMessage("created", "order");
    setEndpointDisabled(false);
    clock.advance(ofDays(20));
    String cancelledId = publishMessage("cancelled", "order");
    awaitStatus(publishMessage("other", null), MessageStatus.SUCCESS);
    clock.advance(ofDays(11));

    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(1));
      assertThat(getDelivery(cancelledId).status()).isEqualTo(MessageStatus.SUCCESS);
      assertThat(messages.listMessages(MessageFilter.ANY, FIRST_PAGE).data()).hasSize(2);
    });
    assertThat(messages.recoverAllMessages("main").messageCount()).isZero();
  }

  @Test
  void onDeadContinueSettingReleasesHeldKeysAndHoldsNoNewKeys() {
    startWithEndpoint(NO_RETRIES);
    publishDeadLetter();
    String cancelledId = publishMessage("cancelled", "order");
    restartWithMasterKey(MASTER_KEY, CONTINUE_ON_DEAD);
    awaitStatus(cancelledId, MessageStatus.SUCCESS);

    publishDeadLetter();
    setEndpointDisabled(true);
    publishMessage("missed", "order");
    setEndpointDisabled(false);
    awaitStatus(publishMessage("last", "order"), MessageStatus.SUCCESS);
    assertThat(getAcceptedNames()).containsExactly("cancelled", "last");
  }

  private String publishDeadLetter() {
    statusByPayload = _ -> 500;
    String id = publishMessage("created", "order");
    awaitStatus(id, MessageStatus.FAIL);
    statusByPayload = _ -> 200;
    return id;
  }
}
