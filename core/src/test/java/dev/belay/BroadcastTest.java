package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BroadcastTest extends TenantEndpointTestBase {
  private static final int TENANT_COUNT = 150;

  @Test
  void reachesEachExistingTenantOnceAcrossARestart() {
    startWithEndpoint(Map.of());
    List<Tenant> tenants =
        IntStream.range(0, TENANT_COUNT)
            .parallel()
            .mapToObj(index ->
                sending.getTenantService().getOrCreateTenant(TenantSettings.of("t" + index)))
            .toList();
    sending.publishAndCommit("t7", NewMessage.json("t", "[\"own\"]").eventId("notice"));

    String taskId =
        sending.broadcast(NewMessage.json("t", "[\"all\"]").eventId("notice"), List.of()).id();
    sending.broadcast(NewMessage.json("t", "[\"some\"]"), List.of("t1", tenants.get(2).id()));
    assertThatThrownBy(
            () -> sending.broadcast(NewMessage.json("t", "[]"), List.of("t1", "unknown")))
        .hasMessageContainingAll("appIds", "unknown");
    clock.advance(Duration.ofMillis(5));
    Tenant lateTenant = sending.getTenantService().getOrCreateTenant(TenantSettings.of("late"));
    restartWithMasterKey(MASTER_KEY, Map.of());

    waitUntilAsserted(() ->
        assertThat(sending.listTasks(SendingTask.Kind.BROADCAST, true, FIRST_PAGE).data())
            .extracting(SendingTask::messageCount)
            .containsExactly(2L, (long) TENANT_COUNT));
    assertThat(sending.findTask(taskId).orElseThrow().finished()).isTrue();
    waitUntilAsserted(() -> assertThat(getAcceptedNames()).containsExactly("all"));
    assertThat(countMessages(lateTenant)).isZero();
    assertThat(IntStream.range(0, TENANT_COUNT))
        .allSatisfy(index ->
            assertThat(countMessages(tenants.get(index)))
                .isEqualTo(index == 1 || index == 2 ? 2 : 1));
  }

  private int countMessages(Tenant recipient) {
    return sending
        .getMessageService(recipient)
        .listMessages(MessageFilter.ANY, FIRST_PAGE)
        .data()
        .size();
  }
}
