package dev.belay.internal.store.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.Traceparent;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.tenant.EndpointEditor;
import dev.belay.internal.tenant.PublishProcessor;
import dev.belay.internal.tenant.PublishRequest;
import dev.belay.internal.tenant.TenantEditor;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.InMemoryDatabase;
import dev.belay.testing.VirtualScheduler;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TenantTaskRepositoryTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final int MESSAGE_COUNT = 600;

  @Test
  void recoveryReplacesOnlyTasksThatItCovers() {
    try (var database = new InMemoryDatabase()) {
      var tenantStore =
          new EventStore(
                  database,
                  new VirtualScheduler().createLoop(() -> true),
                  Runnable::run,
                  Runnable::run)
              .createTenantStore();
      Endpoint endpoint = createDisabledEndpointWithMissedMessages(tenantStore);
      Instant end = START.plusSeconds(MESSAGE_COUNT);

      for (String id : List.of("first", "again")) {
        tenantStore.getTaskRepository().startReplay(id, endpoint, createRecovery(START, end));
      }
      tenantStore
          .getTaskRepository()
          .startReplay("only the last", endpoint, createRecovery(end.minusSeconds(1), end));

      // One task remains, with one of its three steps left. The first recovery finishes when that
      // task does.
      assertThat(tenantStore.getSendingTaskRepository().find("first").orElseThrow().finished())
          .isFalse();
      TenantTaskRepository tasks = tenantStore.getTaskRepository();
      List<TenantTaskRepository.DueTask> dueTasks = tasks.listDueTasks(10);
      assertThat(dueTasks).hasSize(1);
      tasks.runNextStep(dueTasks.getFirst().id());
      assertThat(tasks.listDueTasks(10)).isEmpty();
      assertThat(tenantStore.getSendingTaskRepository().find("first").orElseThrow().finished())
          .isTrue();

      assertThat(
              tenantStore
                  .getEndpointDeliverySearch()
                  .readEndpointStats(endpoint, START, end)
                  .pendingCount())
          .isEqualTo(MESSAGE_COUNT);
    }
  }

  /** Publishes one message per second from {@link #START}. */
  private static Endpoint createDisabledEndpointWithMissedMessages(TenantStore tenantStore) {
    new TenantEditor(tenantStore).getOrCreateTenant("app", TenantSettings.of("acme"));
    Endpoint endpoint =
        new EndpointEditor(tenantStore, "app")
            .createEndpoint(
                "ep",
                EndpointSettings.of("https://a.test/").withDisabled(true),
                _ -> new byte[1],
                Set.of());
    NewMessage message = NewMessage.json("t", "{}");
    var messageWriter = tenantStore.createMessageWriter(new PublishProcessor());
    for (int second = 0; second < MESSAGE_COUNT; second++) {
      messageWriter
          .publish(
              new PublishRequest(
                  "app",
                  message,
                  Sha256.hashBytes(message.payload()),
                  _ -> List.of(),
                  null,
                  START.plusSeconds(second),
                  Traceparent.createRoot(),
                  null,
                  MESSAGE_COUNT + 1,
                  true,
                  false),
              0)
          .join();
    }
    return endpoint;
  }

  private static EndpointReplay createRecovery(Instant since, Instant until) {
    return new EndpointReplay(EndpointReplay.Mode.FAILED, ReplayCriteria.ofPeriod(since, until));
  }
}
