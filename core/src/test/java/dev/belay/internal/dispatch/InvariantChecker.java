package dev.belay.internal.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.testing.FakeReceiver;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Checks a finished {@link RandomScenario} against Belay's delivery guarantees. */
record InvariantChecker(RandomScenario scenario) {

  void checkAll() {
    checkDeduplication();
    checkOrderPerKey();
    checkNoDeliveryIsLost();
    checkOnlyCrashesCauseDuplicates(scenario.orderedReceiver);
    checkOnlyCrashesCauseDuplicates(scenario.healthyReceiver);
    checkDestinationIsolation();
  }

  private void checkDeduplication() {
    for (RandomScenario.SentEvent event : scenario.eventsByName.values()) {
      checkInvariant(
          event.ids.size() == 1 && event.acceptedAsNewCount <= 1,
          "deduplication: %s was acknowledged with the ids %s",
          event.name,
          event.ids);
    }
    for (FakeReceiver.ReceivedRequest request : scenario.orderedReceiver.getRequests()) {
      checkInvariant(
          getSentEvent(request).ids.contains(request.message().id()),
          "deduplication: %s arrived with another id",
          request.eventName());
      checkInvariant(
          new String(request.message().event().payload().body(), UTF_8).equals(request.eventName()),
          "byte for byte: %s arrived with another body",
          request.eventName());
    }
  }

  private void checkNoDeliveryIsLost() {
    List<DeliverySummary> deliveries = scenario.engine.listDeliveries(Map.of());
    checkInvariant(
        deliveries.size() == 2 * scenario.eventsByName.size(),
        "no loss: unexpected delivery count %d",
        deliveries.size());
    for (DeliverySummary delivery : deliveries) {
      FakeReceiver receiver =
          delivery.destination().equals("healthy")
              ? scenario.healthyReceiver
              : scenario.orderedReceiver;
      boolean wasAccepted =
          receiver.getRequests().stream()
              .anyMatch(request ->
                  request.message().delivery().equals(delivery.id())
                      && request.result().equals(FakeReceiver.OK));
      checkInvariant(!delivery.state().isOpen(), "no loss: delivery is still open: %s", delivery);
      checkInvariant(
          delivery.state() != DeliveryState.DELIVERED || wasAccepted,
          "at least once: never arrived: %s",
          delivery);
    }
  }

  private void checkOnlyCrashesCauseDuplicates(FakeReceiver receiver) {
    var acceptedRequestsByName = new HashMap<String, FakeReceiver.ReceivedRequest>();
    for (FakeReceiver.ReceivedRequest request : receiver.getRequests()) {
      FakeReceiver.ReceivedRequest earlierRequest =
          acceptedRequestsByName.remove(request.eventName());
      checkInvariant(
          earlierRequest == null || hasCrashBetween(earlierRequest, request),
          "no repeats: %s arrived again",
          request.eventName());
      if (request.result().equals(FakeReceiver.OK)) {
        acceptedRequestsByName.put(request.eventName(), request);
      }
    }
  }

  private void checkOrderPerKey() {
    List<FakeReceiver.ReceivedRequest> requests = scenario.orderedReceiver.getRequests();
    for (int i = 0; i < requests.size(); i++) {
      for (FakeReceiver.ReceivedRequest laterRequest : requests.subList(i + 1, requests.size())) {
        if (getSentEvent(requests.get(i)).key.equals(getSentEvent(laterRequest).key)) {
          checkPairOrder(requests.get(i), laterRequest);
        }
      }
    }
  }

  private void checkPairOrder(
      FakeReceiver.ReceivedRequest firstRequest, FakeReceiver.ReceivedRequest laterRequest) {
    boolean crashed = hasCrashBetween(firstRequest, laterRequest);
    checkInvariant(
        laterRequest.startMillis() >= firstRequest.endMillis() || crashed,
        "order: %s overlapped %s",
        laterRequest.eventName(),
        firstRequest.eventName());
    boolean isReplay = laterRequest.message().replay() > 0;
    boolean hasStalenessRules =
        scenario.mode == RandomScenario.Mode.VERSIONED
            || scenario.mode == RandomScenario.Mode.STAGED;
    if (hasStalenessRules
        && !isReplay
        && !crashed
        && firstRequest.result().equals(FakeReceiver.OK)) {
      checkInvariant(
          getSentEvent(laterRequest).version >= getSentEvent(firstRequest).version,
          "order: stale %s followed %s",
          laterRequest.eventName(),
          firstRequest.eventName());
    }
    boolean mayFollow =
        (isReplay && scenario.mode == RandomScenario.Mode.CONTINUE)
            || (scenario.mode == RandomScenario.Mode.STAGED
                && getSentEvent(firstRequest).version < getSentEvent(laterRequest).version)
            || (scenario.mode == RandomScenario.Mode.STAGED
                && hasOvertakenLaterStage(firstRequest));
    checkInvariant(
        mayFollow
            || getSentEvent(laterRequest).acknowledgedTick
                > getSentEvent(firstRequest).firstSentTick,
        "order: %s overtook %s",
        firstRequest.eventName(),
        laterRequest.eventName());
  }

  /**
   * Returns whether the stage rules allow the event of {@code request} to overtake an event that
   * was sent earlier but has a later stage. It then also overtakes every event queued behind the
   * overtaken event.
   */
  private boolean hasOvertakenLaterStage(FakeReceiver.ReceivedRequest request) {
    RandomScenario.SentEvent event = getSentEvent(request);
    return scenario.eventsByName.values().stream()
        .anyMatch(otherEvent ->
            otherEvent.key.equals(event.key)
                && otherEvent.version > event.version
                && otherEvent.firstSentTick < event.acknowledgedTick);
  }

  private void checkDestinationIsolation() {
    if (scenario.injectsDatabaseFaults) {
      return;
    }
    var receivedNames = new HashSet<String>();
    for (FakeReceiver.ReceivedRequest request : scenario.healthyReceiver.getRequests()) {
      checkInvariant(
          !receivedNames.add(request.eventName())
              || request.startMillis() - getSentEvent(request).acknowledgedAtMillis < 250,
          "isolation: %s was late at the healthy destination",
          request.eventName());
    }
  }

  private boolean hasCrashBetween(
      FakeReceiver.ReceivedRequest firstRequest, FakeReceiver.ReceivedRequest laterRequest) {
    // A result is committed within milliseconds, unless the database is failing.
    long recordedByMillis =
        scenario.injectsDatabaseFaults
            ? laterRequest.startMillis()
            : Math.min(laterRequest.startMillis(), firstRequest.endMillis() + 5);
    return scenario.restartTimesMillis.stream()
        .anyMatch(restartMillis ->
            firstRequest.startMillis() <= restartMillis && restartMillis <= recordedByMillis);
  }

  private RandomScenario.SentEvent getSentEvent(FakeReceiver.ReceivedRequest request) {
    return scenario.eventsByName.get(request.eventName());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void checkInvariant(boolean condition, String message, Object... arguments) {
    if (!condition) {
      throw new AssertionError(message.formatted(arguments));
    }
  }
}
