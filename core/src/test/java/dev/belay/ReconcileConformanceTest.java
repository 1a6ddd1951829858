package dev.belay;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Payload;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.ReconciliationStatus;
import dev.belay.testing.provider.FakeEvent;
import dev.belay.testing.provider.FakeProviderApi;
import dev.belay.testing.provider.Fault;
import dev.belay.testing.provider.ProviderVariant;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What reconciliation does with every provider. */
@ParameterizedClass
@EnumSource(ProviderVariant.class)
class ReconcileConformanceTest extends ReconcileTestBase {
  @Parameter ProviderVariant variant;

  @Test
  void missingEventsAreRecoveredInOrderWithValidSignatures() {
    if (Set.of(ProviderVariant.STRIPE_CONNECT, ProviderVariant.GITHUB_APP, ProviderVariant.PAYPAL)
        .contains(variant)) {
      usePostgres();
    }
    startBelay(variant);
    provider.setResendLatency(index -> Duration.ofMillis(index % 2 == 0 ? 10 : 0));
    provider.createEvent(createSpec().withCreatedAt(clock.instant().minus(ofHours(3))));
    List<FakeEvent> events = createPastEvents(210);
    provider.createEvent(
        createSpec().withCreatedAt(clock.instant().minus(ofMinutes(30))).withSubscribed(false));
    provider.createEvent(createSpec());
    List<FakeEvent> droppedEvents =
        events.stream().filter(event -> event.sequenceNumber() % 10 == 0).toList();
    events.stream()
        .filter(event -> !droppedEvents.contains(event))
        .parallel()
        .forEach(this::sendWebhook);

    BulkAction action = reconcile("2h");

    assertThat(action.reconciliation().error()).isNull();
    assertThat(List.of(action.count(), action.done(), action.reconciliation().listed()))
        .containsExactly(21L, 21L, 210L);
    assertThat(listStoredIds())
        .hasSize(210)
        .endsWith(listIds(droppedEvents).toArray(String[]::new));
    for (FakeEvent event : droppedEvents) {
      Payload payload = waitForPayload(event);
      assertThat(provider.verifySignature(payload.headers(), payload.body())).isTrue();
      assertThat(provider.readEventId(payload.headers(), payload.body())).isEqualTo(event.id());
      assertThat(provider.readSequenceNumber(payload.headers(), payload.body()))
          .isEqualTo(event.sequenceNumber());
      assertThat(payload.headers().getFirst("belay-recovered"))
          .isEqualTo(variant == ProviderVariant.PAYPAL ? null : "true");
    }
    EventSummary recoveredEvent = listStoredEvents().getLast();
    assertThat(recoveredEvent.key()).isEqualTo(droppedEvents.getLast().orderingKey());
    assertThat(listNotes(recoveredEvent.id())).singleElement().asString().startsWith("recovered: ");

    // The webhook's bytes differ from the recovered copy's.
    assertThat(sendWebhook(droppedEvents.getLast()))
        .contains("\"duplicate\":true", recoveredEvent.id().toString());
    assertThat(listStoredIds()).hasSize(210);

    int requestCount = provider.getRequestCount();
    int pageCount = provider.getListRequestCount();
    assertThat(reconcile("2h").count()).isZero();
    pageCount = provider.getListRequestCount() - pageCount;
    assertThat(pageCount).isBetween(2, 4);
    assertThat(provider.getRequestCount() - requestCount - pageCount).isBetween(1, 2);
  }

  @Test
  void faultsInTheListSkipNoEventAndEndEveryRun() {
    startProvider(variant);
    // Skipping retry delays advances the clock, which must not start a scheduled run.
    reconcileSettings.put("every", "1d");
    restartBelay();
    // One more run follows a start, after the grace period.
    ReconciliationStatus initialStatus = runOnSchedule();
    List<FakeEvent> events =
        createPastEvents(variant == ProviderVariant.STRIPE_CONNECT ? 1200 : 610);
    try (FakeProviderApi otherHost = variant.start(clock)) {
      provider.setForeignUrl(otherHost.getApiUrl());
      int skipCount = 1;
      for (Fault fault :
          List.of(
              Fault.RATE_LIMITED,
              Fault.SERVER_ERROR,
              Fault.HTML_BODY,
              Fault.TRUNCATED_BODY,
              Fault.EMPTY_PAGE,
              Fault.SHORT_PAGE)) {
        provider.injectFault(fault, skipCount, 1);
        skipCount += 2;
      }
      provider.injectFault(Fault.SHORT_PAGE, 0, 20);
      BulkAction dryRun = waitForAction(startAction("2h", true));
      assertThat(dryRun.reconciliation().error()).isNull();
      assertThat(dryRun.count()).isEqualTo(events.size());

      var messagesByFault =
          new EnumMap<>(
              Map.of(
                  Fault.SERVER_ERROR, "responded with 500",
                  Fault.REPEATED_CURSOR, "repeated a page or its cursor",
                  Fault.CURSOR_CYCLE, "repeated a page or its cursor",
                  Fault.ENDLESS_EMPTY_PAGES, "empty pages in a row",
                  Fault.FOREIGN_LINK, "names another host, " + otherHost.getApiUrl()));
      messagesByFault.keySet().removeIf(fault -> !provider.supportsFault(fault));
      messagesByFault.forEach((fault, message) -> {
        provider.clearFaults();
        provider.injectFault(fault, 1, 1_000);
        assertThat(reconcile("2h").reconciliation().error()).as(fault.name()).contains(message);
        assertThat(getStatus().verifiedSince()).isEqualTo(initialStatus.verifiedSince());
        assertThat(getStatus().verifiedUntil()).isEqualTo(initialStatus.verifiedUntil());
        assertThat(getStatus().outstanding()).isZero();
      });
      assertThat(otherHost.getRequestCount()).isZero();
      assertThat(listStoredIds()).isEmpty();
    }
  }

  @Test
  void rejectedKeyGivesMessageThatNamesTheSettingAndNoSecret() {
    startBelay(variant);
    String apiKey = (String) reconcileSettings.get("api-key");

    provider.setReadAllowed(false);
    assertThat(reconcile("2h").reconciliation().error())
        .contains("403", "reconcile.api-key")
        .doesNotContain(apiKey);
    provider.setReadAllowed(true);
    provider.setApiKeyRevoked(true);
    assertThat(runOnSchedule().error())
        .containsPattern("40[13]")
        .contains("reconcile.api-key")
        .doesNotContain(apiKey);
    assertThat(getStatus().verifiedUntil()).isNull();

    provider.setApiKeyRevoked(false);
    assertThat(runOnSchedule().error()).isNull();
    assertThat(getStatus().verifiedUntil()).isNotNull();
  }
}
