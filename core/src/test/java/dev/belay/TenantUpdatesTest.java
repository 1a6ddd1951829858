package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.Traceparent;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Updates of tenants, endpoints and event types, and repeated event ids. */
class TenantUpdatesTest extends TenantEndpointTestBase {
  @Test
  void updateFunctionsRunOnCallingThreadAndMayWrite() {
    startWithEndpoint(Map.of());
    sending.getEventTypeService().createEventType("t", EventTypeSettings.of(""));
    var threads = new ArrayList<Thread>();
    Runnable writeAction =
        () -> {
          threads.add(Thread.currentThread());
          publishMessage("nested", null);
        };

    endpoints.updateEndpoint("main", createUpdaterThatRuns(writeAction));
    endpoints.updateHeaders("main", createUpdaterThatRuns(writeAction));
    sending.getTenantService().updateTenant("acme", createUpdaterThatRuns(writeAction));
    sending.getEventTypeService().updateEventType("t", createUpdaterThatRuns(writeAction));

    assertThat(threads).hasSize(4).containsOnly(Thread.currentThread());
    var failure = new IllegalArgumentException("from the caller");
    assertThatThrownBy(() ->
            endpoints.updateEndpoint(
                "main",
                createUpdaterThatRuns(() -> {
                  throw failure;
                })))
        .isSameAs(failure);
  }

  @Test
  void concurrentChangesAreNotOverwritten() {
    startWithEndpoint(Map.of());
    sending.getEventTypeService().createEventType("t", EventTypeSettings.of(""));

    Endpoint endpoint =
        endpoints.updateEndpoint(
            "main",
            settings -> {
              endpoints.updateEndpoint(
                  "main", concurrentSettings -> concurrentSettings.withUrl(ENDPOINT_URL + "/new"));
              return settings.withDescription("outer");
            });
    EventType type =
        sending
            .getEventTypeService()
            .updateEventType(
                "t",
                settings -> {
                  sending.getEventTypeService().upsertEventType("t", EventTypeSettings.of("inner"));
                  return settings.asArchived();
                });
    Tenant updatedTenant =
        sending
            .getTenantService()
            .updateTenant(
                "acme",
                settings -> {
                  sending
                      .getTenantService()
                      .updateTenant(
                          "acme", _ -> new TenantSettings("inner", "acme", null, Map.of()));
                  return new TenantSettings(settings.name(), "acme", 7, Map.of());
                });

    assertThat(endpoint.settings())
        .isEqualTo(
            EndpointSettings.of(ENDPOINT_URL + "/new").withUid("main").withDescription("outer"));
    assertThat(type.settings()).isEqualTo(EventTypeSettings.of("inner").asArchived());
    assertThat(updatedTenant.settings())
        .isEqualTo(new TenantSettings("inner", "acme", 7, Map.of()));
  }

  @Test
  void updateWithOutdatedVersionIsConflict() {
    startWithEndpoint(Map.of());
    String version = endpoints.getEndpoint("main").computeVersion();
    endpoints.rotateSecret("main", null, null);
    endpoints.updateEndpoint("main", version, settings -> settings.withUrl(ENDPOINT_URL + "/new"));

    assertConflict(() ->
        endpoints.updateEndpoint("main", version, settings -> settings.withUrl(ENDPOINT_URL)));
    assertThat(endpoints.getEndpoint("main").settings().url()).isEqualTo(ENDPOINT_URL + "/new");
  }

  @Test
  void versionDistinguishesAbsentUidFromTextNull() {
    startWithEndpoint(Map.of());
    Endpoint withoutUid = endpoints.createEndpoint(EndpointSettings.of(ENDPOINT_URL));
    endpoints.updateEndpoint(withoutUid.id(), settings -> settings.withUid("null"));

    assertConflict(() ->
        endpoints.updateEndpoint(
            withoutUid.id(), withoutUid.computeVersion(), _ -> withoutUid.settings()));
  }

  @Test
  void onlyIdenticalMessageCanRepeatEventId() {
    startWithEndpoint(Map.of());
    NewMessage message = NewMessage.json("invoice.created", "{}").eventId("e");
    String id = sending.publishAndCommit("acme", message).id();

    assertThat(sending.publishAndCommit("acme", message).id()).isEqualTo(id);
    for (NewMessage differentMessage :
        List.of(
            NewMessage.json("invoice.paid", "{}").eventId("e"),
            NewMessage.json("invoice.created", "[]").eventId("e"),
            message.orderingKey("k"),
            message.withChannels("c"))) {
      assertConflict(() -> sending.publishAndCommit("acme", differentMessage));
    }
    messages.eraseContent(id);
    assertThat(sending.publishAndCommit("acme", message).id()).isEqualTo(id);
  }

  @Test
  void eventIdStoredByEarlierVersionStillIdentifiesRepeat() {
    startWithEndpoint(Map.of());
    NewMessage message = NewMessage.json("t", "{}").eventId("e").orderingKey("k");
    String id =
        belay
            .getEngine()
            .getSending()
            .getPublisher()
            .publishAsync("acme", message, "auto_outbox", Traceparent.createRoot())
            .join()
            .id();

    assertThat(sending.publishAndCommit("acme", message).id()).isEqualTo(id);
    assertConflict(() -> sending.publishAndCommit("acme", message.orderingKey("other")));
  }

  private static <T> UnaryOperator<T> createUpdaterThatRuns(Runnable action) {
    return value -> {
      action.run();
      return value;
    };
  }

  private static void assertConflict(Runnable action) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(
            OperationException.class,
            failure -> assertThat(failure.getKind()).isEqualTo(OperationException.Kind.CONFLICT));
  }
}
