package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EndpointReplayTest extends TenantEndpointTestBase {
  @Test
  void replayOfMissingMessagesSendsOnlyWhatTheEndpointSubscribesToAndNeverGot() {
    restartWithMasterKey(MASTER_KEY, Map.of());
    for (int index = 0; index < 300; index++) {
      publish("old" + index, index % 100 == 0 ? "a" : "b");
    }
    clock.advance(Duration.ofHours(1));
    endpoints.createEndpoint(
        EndpointSettings.of(ENDPOINT_URL).withUid("main").withChannels(List.of("a", "c")));
    awaitStatus(publish("delivered", "a"), MessageStatus.SUCCESS);
    setEndpointDisabled(true);
    publish("missed", "c");
    setEndpointDisabled(false);

    SendingTask task = messages.replayMissingMessages("main", Instant.EPOCH, null);

    assertThat(task.messageCount()).isEqualTo(4);
    waitUntilAsserted(
        () -> assertThat(messages.computeStats("main", null, null).successCount()).isEqualTo(5));
    assertThat(getAcceptedNames())
        .containsExactlyInAnyOrder("delivered", "old0", "old100", "old200", "missed");
    assertThat(messages.replayMissingMessages("main", Instant.EPOCH, null).messageCount()).isZero();
  }

  @Test
  void bulkReplayResendsWhatMatchesItsFilter() {
    startWithEndpoint(Map.of("retry", List.of("1h")));
    statusByPayload = payload -> payload.contains("failing") ? 503 : 200;
    awaitStatus(publish("first", "a"), MessageStatus.SUCCESS);
    awaitStatus(publish("second", "b"), MessageStatus.SUCCESS);
    String failingId = publish("failing", "a");
    awaitStatus(failingId, MessageStatus.SENDING);
    statusByPayload = _ -> 200;
    acceptedPayloads.clear();

    assertThat(replay("a", MessageStatus.SUCCESS, null).messageCount()).isEqualTo(1);
    waitUntilAsserted(() -> assertThat(getAcceptedNames()).containsExactly("first"));
    assertThat(replay(null, null, 500).messageCount()).isEqualTo(1);
    awaitStatus(failingId, MessageStatus.SUCCESS);
    assertThat(getAcceptedNames()).containsExactly("first", "failing");
  }

  private SendingTask replay(String channel, MessageStatus status, Integer statusClass) {
    return messages.replayMessages(
        "main",
        new MessageFilter(
            List.of("t"), channel, null, Instant.EPOCH, null, status, statusClass, false));
  }

  private String publish(String name, String channel) {
    return sending
        .publishAndCommit("acme", NewMessage.json("t", "[\"" + name + "\"]").withChannels(channel))
        .id();
  }
}
