package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.operations.Operations;
import dev.belay.testing.FakeProxy;
import dev.belay.testing.provider.FakeEvent;
import dev.belay.testing.provider.Fault;
import dev.belay.testing.provider.ProviderVariant;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Reconciliations that an operator starts. */
class ReconcileActionTest extends ReconcileTestBase {
  @Test
  void dryRunCountsAndChangesNothing() {
    startBelay(ProviderVariant.STRIPE);
    List<FakeEvent> events = createPastEvents(30);

    BulkAction action = waitForAction(startAction("2h", true));

    assertThat(List.of(action.count(), action.done())).containsExactly(30L, 0L);
    assertThat(action.reconciliation().sample())
        .hasSize(ReconcileProgress.MAX_SAMPLE_SIZE)
        .first()
        .extracting(ReconcileProgress.MissingEvent::providerEventId)
        .isEqualTo(events.getLast().id());
    assertThat(getStatus().verifiedUntil()).isNull();
    assertThat(runOnSchedule().missed()).isZero();
    assertThat(listStoredIds()).isEmpty();
  }

  @Test
  void actionContinuesAfterRestartFromItsLastPage() {
    startBelay(ProviderVariant.STRIPE);
    List<FakeEvent> events = createPastEvents(350);
    provider.injectFault(Fault.STALL, 2, 1);
    long id = startAction("2h", false);
    waitUntilAsserted(() -> assertThat(provider.getStalledRequestCount()).isOne());

    belay.close();
    belay = startNode();

    assertThat(waitForAction(id).done()).isEqualTo(350);
    assertThat(provider.getListRequestCount()).isEqualTo(5);
    assertThat(listStoredIds()).isEqualTo(listIds(events));
  }

  @Test
  void cancelledActionLeavesNoOlderEventsForScheduledRuns() {
    startBelay(ProviderVariant.STRIPE);
    createPastEvents(150);
    provider.injectFault(Fault.STALL, 1, 1);
    long id = startAction("2h", false);
    waitUntilAsserted(() -> assertThat(provider.getStalledRequestCount()).isOne());
    assertThatThrownBy(() -> belay.operations().reconcile(new ReconcileRequest("in", "1h", false)))
        .hasMessage("Action %d is still reconciling in. Wait for it, or cancel it.", id);

    BulkAction action = belay.operations().cancelBulkAction(id).orElseThrow();
    provider.clearFaults();

    assertThat(action.cancelledAt()).isNotNull();
    assertThat(action.finishedAt()).isNotNull();
    assertThat(runOnSchedule().outstanding()).isZero();
    assertThat(listStoredIds()).isEmpty();
  }

  @Test
  void actionCancelledDuringRecoveryLeavesItsPeriodUnverified() {
    startBelay(ProviderVariant.PAYPAL);
    provider.setWebhookSink(_ -> {});
    createPastEvents(2);
    long id = startAction("2h", false);
    waitUntilAsserted(() -> assertThat(getAction(id).reconciliation().resent()).isOne());

    belay.operations().cancelBulkAction(id);

    assertThat(getStatus().verifiedUntil()).isNull();
    assertThat(getStatus().outstanding()).isZero();
  }

  @Test
  void eventFoundInVerifiedPeriodSurvivesCancellation() {
    startBelay(ProviderVariant.PAYPAL);
    provider.setWebhookSink(_ -> {});
    FakeEvent event =
        provider.createEvent(
            createSpec()
                .withCreatedAt(clock.instant().plusSeconds(5))
                .withListingDelay(ofHours(4)));
    clock.advance(ofHours(3));
    runOnSchedule();
    clock.advance(ofHours(1));
    assertThat(runOnSchedule().verifiedUntil()).isAfter(event.createdAt());
    long id = startAction("1d", false);
    waitUntilAsserted(() -> assertThat(getAction(id).reconciliation().resent()).isOne());

    belay.operations().cancelBulkAction(id);

    assertThat(getStatus().verifiedUntil()).isEqualTo(event.createdAt());
    provider.setWebhookSink(request -> belay.receive("in", request));
    runOnSchedule();
    assertThat(listStoredIds()).containsExactly(event.id());
  }

  @Test
  void shortManualRunDoesNotSkipTheUncheckedPeriodBeforeIt() {
    startProvider(ProviderVariant.STRIPE);
    reconcileSettings.put("every", "1d");
    restartBelay();
    runOnSchedule();
    FakeEvent event = provider.createEvent(createSpec());
    clock.advance(ofHours(10));

    assertThat(reconcile("1h").count()).isZero();

    assertThat(getStatus().verifiedUntil()).isBefore(event.createdAt());
    clock.advance(ofHours(13).plusMinutes(50));
    runOnSchedule();
    assertThat(listStoredIds()).containsExactly(event.id());
  }

  @Test
  void actionWhoseSourceLostItsSettingSaysWhyItWaits() {
    startBelay(ProviderVariant.STRIPE);
    provider.injectFault(Fault.STALL, 0, 1);
    long id = startAction("2h", false);
    waitUntilAsserted(() -> assertThat(provider.getStalledRequestCount()).isOne());
    belay.close();
    sourceSettings.remove("reconcile");
    belay = startNode();

    clock.advance(ofMinutes(2));

    assertThat(getAction(id).reconciliation().error())
        .contains("still has this source with reconcile");
    assertThat(belay.operations().cancelBulkAction(id).orElseThrow().finishedAt()).isNotNull();
  }

  @Test
  void retryAfterIsObeyed() {
    startBelay(ProviderVariant.PADDLE);
    createPastEvents(1);
    provider.setRetryAfter(ofMinutes(2));
    provider.injectFault(Fault.RATE_LIMITED, 0, 1);
    Instant startTime = clock.instant();

    BulkAction action = reconcile("2h");

    assertThat(action.done()).isOne();
    assertThat(action.finishedAt()).isAfter(startTime.plus(ofMinutes(2)));
    assertThat(provider.getListRequestCount()).isEqualTo(2);
  }

  @Test
  void invalidRequestIsRejected() {
    startBelay(ProviderVariant.STRIPE);
    Operations operations = belay.operations();

    assertThatThrownBy(() -> operations.reconcile(new ReconcileRequest("other", "2d", false)))
        .isInstanceOfSatisfying(
            OperationException.class,
            exception ->
                assertThat(exception.getKind()).isEqualTo(OperationException.Kind.NOT_FOUND));
    assertThatThrownBy(() -> operations.reconcile(new ReconcileRequest("in", "someday", false)))
        .hasMessageStartingWith("since");
    assertThatThrownBy(() -> operations.reconcile(new ReconcileRequest("in", "2999-01-01", false)))
        .hasMessageContaining("in the future");
    assertThat(reconcile("1m").reconciliation().notice())
        .contains("last 3m are left to their webhooks");
  }

  @Test
  void requestsGoThroughTheProxy() throws Exception {
    try (var proxy = new FakeProxy("user", "password")) {
      engineSettings.put("proxy", proxy.getUrl());
      startBelay(ProviderVariant.GITHUB_ORGANIZATION);
      createPastEvents(110);

      assertThat(waitForAction(startAction("2h", true)).count()).isEqualTo(110);

      assertThat(proxy.getRequests()).hasSize(provider.getRequestCount());
    }
  }
}
