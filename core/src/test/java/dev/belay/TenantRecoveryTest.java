package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Recoveries, and the events that report undelivered messages. */
class TenantRecoveryTest extends TenantEndpointTestBase {
  @Test
  void resentMessageThatGets410DoesNotDisableEndpoint() {
    startWithEndpoint(Map.of("notify", List.of("app")));
    statusByPayload = payload -> payload.contains("gone") ? 410 : 200;
    String goneMessageId = publishMessage("gone", null);
    waitUntilAsserted(
        () -> assertThat(endpoints.getEndpoint("main").settings().disabled()).isTrue());
    IntStream.range(0, 40).forEach(index -> publishMessage("m" + index, null));
    setEndpointDisabled(false);

    assertThat(messages.recoverMessages("main", Instant.EPOCH, null).messageCount()).isEqualTo(41);

    waitUntilAsserted(() -> assertThat(acceptedPayloads).hasSize(40));
    awaitStatus(goneMessageId, MessageStatus.FAIL);
    waitUntilAsserted(() ->
        assertThat(handledMessages)
            .extracting(message -> message.event().type())
            .containsExactlyInAnyOrder("endpoint.disabled", "message.attempt.exhausted"));
    assertThat(endpoints.getEndpoint("main").settings().disabled()).isFalse();
  }

  @Test
  void recoverAllSendsWaitingRetriesAndOldMessagesButNotTestMessages() {
    startWithEndpoint(Map.of("retry", List.of("1h")));
    awaitStatus(publishMessage("delivered", null), MessageStatus.SUCCESS);
    setEndpointDisabled(true);
    publishMessage("old", null);
    setEndpointDisabled(false);
    clock.advance(ofDays(20));
    statusByPayload = _ -> 500;
    awaitStatus(publishMessage("waiting", null), MessageStatus.SENDING);
    String testMessageId = messages.sendTestMessage("main").id();
    awaitStatus(testMessageId, MessageStatus.SENDING);
    statusByPayload = _ -> 200;

    SendingTask recovery = messages.recoverAllMessages("main");

    assertThat(recovery.messageCount()).isEqualTo(2);
    assertThat(sending.findTask(recovery.id())).contains(recovery);
    waitUntilAsserted(() ->
        assertThat(getAcceptedNames()).containsExactlyInAnyOrder("delivered", "old", "waiting"));
    assertThat(getDelivery(testMessageId).status()).isEqualTo(MessageStatus.SENDING);
  }

  @Test
  void exhaustionEventIsCommittedWithDeadLetter() {
    startWithEndpoint(Map.of("retry", List.of(), "notify", List.of("app")));
    statusByPayload = _ -> 503;
    String id = sending.publishAndCommit("acme", NewMessage.json("t", "{}").eventId("e1")).id();
    awaitStatus(id, MessageStatus.FAIL);

    assertThat(listEvents("type", "message.attempt.exhausted")).hasSize(1);
    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    JsonNode data =
        JsonMapper.shared()
            .readTree(handledMessages.getFirst().event().payload().body())
            .path("data");
    assertThat(
            Stream.of(
                    "/appId",
                    "/appUid",
                    "/endpointId",
                    "/msgId",
                    "/msgEventId",
                    "/lastAttempt/id",
                    "/lastAttempt/responseStatusCode")
                .map(pointer -> data.at(pointer).asString()))
        .containsExactly(
            tenant.id(),
            "acme",
            endpoints.getEndpoint("main").id(),
            id,
            "e1",
            messages
                .listMessageAttempts(id, null, MessageFilter.ANY, FIRST_PAGE)
                .data()
                .getFirst()
                .id(),
            "503");
  }

  @Test
  void maxAgeCausesExhaustionEvent() {
    startWithEndpoint(Map.of("retry", List.of("1h"), "max-age", "2s", "notify", List.of("app")));
    statusByPayload = _ -> 500;
    String id = publishMessage("late", null);

    waitUntilAsserted(() -> assertThat(handledMessages).hasSize(1));
    assertThat(new String(handledMessages.getFirst().event().payload().body(), UTF_8))
        .contains("message.attempt.exhausted", id, "max-age");
  }
}
