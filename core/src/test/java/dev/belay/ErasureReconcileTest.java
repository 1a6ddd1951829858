package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.reconcile.ListedEvent;
import dev.belay.internal.store.reconcile.MissingEventRepository;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.testing.Polling;
import dev.belay.testing.provider.FakeEvent;
import dev.belay.testing.provider.ProviderVariant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErasureReconcileTest extends ReconcileTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void reconciliationRecoversNeitherStoredNorMissingEventAfterErasure(boolean usesPostgres) {
    if (usesPostgres) {
      usePostgres();
    }
    startBelay(ProviderVariant.STRIPE);
    List<FakeEvent> events = createPastEvents(3);
    sendWebhook(events.get(0));
    FakeEvent missingEvent = events.get(1);
    StoreContext store = belay.getEngine().getStore().getContext();
    var missingEvents = new MissingEventRepository(store, "in");
    var listedEvent =
        new ListedEvent(
            missingEvent.id(),
            missingEvent.type(),
            missingEvent.createdAt(),
            "",
            "Alice".getBytes(UTF_8),
            null);
    store.commit(sql -> {
      missingEvents.addEvents(1, Map.of(1L, listedEvent)).apply(sql);
      return true;
    });

    for (var filter :
        List.of(Map.of("contains", "alice"), Map.of("provider_event_id", events.get(0).id()))) {
      long id =
          belay
              .operations()
              .startBulkAction(
                  new BulkActionRequest(
                      BulkAction.Kind.ERASE, filter, false, "request", false, null))
              .id();
      assertThat(
              Polling.createConditionFactory()
                  .until(() -> getAction(id), action -> action.finishedAt() != null))
          .extracting(BulkAction::count, BulkAction::done)
          .containsExactly(1L, 1L);
    }

    assertThat(missingEvents.readTotals().count()).isZero();
    assertThat(reconcile("2h").done()).isEqualTo(1);
    assertThat(sendWebhook(missingEvent)).contains("duplicate");
    assertThat(listStoredIds()).containsExactly(null, events.get(2).id());
  }
}
