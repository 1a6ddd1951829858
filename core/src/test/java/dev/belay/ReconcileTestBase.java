package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.Answer;
import dev.belay.model.EventId;
import dev.belay.model.Message;
import dev.belay.model.PageRequest;
import dev.belay.model.Payload;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.ReconciliationStatus;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.TestPostgres;
import dev.belay.testing.provider.EventSpec;
import dev.belay.testing.provider.FakeEvent;
import dev.belay.testing.provider.FakeProviderApi;
import dev.belay.testing.provider.ProviderVariant;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs an embedded Belay whose source {@code in} is reconciled with a fake provider. */
abstract class ReconcileTestBase {
  @TempDir Path tempDirectory;
  final OffsetClockScheduler clock = new OffsetClockScheduler();
  final List<Message> handledMessages = new CopyOnWriteArrayList<>();
  final Map<String, Object> engineSettings = new HashMap<>();
  final Map<String, Object> handlerSettings = new HashMap<>(Map.of("concurrency", 1));
  final Map<String, Map<String, Object>> otherSources = new HashMap<>();
  FakeProviderApi provider;
  Map<String, Object> sourceSettings;
  Map<String, Object> reconcileSettings;
  volatile Belay belay;
  private int nextSequenceNumber;

  @AfterEach
  void stopBelayAndProvider() {
    if (belay != null) {
      belay.close();
    }
    provider.close();
    clock.close();
  }

  @SuppressWarnings("unchecked")
  void startProvider(ProviderVariant variant) {
    provider = variant.start(clock);
    provider.setNotificationUrl("https://hooks.example.com/in/in");
    provider.setWebhookSink(request -> belay.receive("in", request));
    sourceSettings = provider.getSourceSettings();
    reconcileSettings = (Map<String, Object>) sourceSettings.get("reconcile");
    reconcileSettings.put("rate", "10000/s");
    engineSettings.putIfAbsent("database", tempDirectory.toString());
  }

  void usePostgres() {
    engineSettings.put("database", TestPostgres.formatUrl(TestPostgres.createMigratedDatabase()));
  }

  Belay startNode() {
    BelayBuilder builder = Belay.builder().loop(clock);
    engineSettings.forEach(builder::set);
    otherSources.forEach(
        (name, settings) -> builder.source(name, source -> settings.forEach(source::set)));
    builder
        .source("in", source -> sourceSettings.forEach(source.to("app")::set))
        .handler(
            "app",
            options -> handlerSettings.forEach(options::set),
            message -> {
              handledMessages.add(message);
              return null;
            });
    return builder.start();
  }

  /** Starts or restarts Belay, and waits for the run that follows a start. */
  void restartBelay() {
    if (belay != null) {
      belay.close();
    }
    clock.advance(Duration.ofMillis(2));
    Instant startTime = clock.instant().minusMillis(1);
    belay = startNode();
    waitForRunAfter(startTime);
  }

  void startBelay(ProviderVariant variant) {
    startProvider(variant);
    restartBelay();
  }

  ReconciliationStatus getStatus() {
    return belay.operations().getStatus().sources().getFirst().reconciliation();
  }

  void waitForRunAfter(Instant time) {
    waitUntilAsserted(() -> {
      ReconciliationStatus status = getStatus();
      assertThat(status.lastRunAt()).isNotNull().isAfter(time);
      assertThat(status.nextRunAt()).isNotNull().isAfter(status.lastRunAt());
    });
  }

  /** Advances the clock to the next scheduled run, or by 15 minutes, and waits for the run. */
  ReconciliationStatus runOnSchedule() {
    Instant time = clock.instant();
    clock.advance(ofMinutes(15));
    waitForRunAfter(time);
    return getStatus();
  }

  EventSpec createSpec() {
    nextSequenceNumber++;
    return EventSpec.of("1" + nextSequenceNumber % 7, nextSequenceNumber);
  }

  /** Creates events from an hour ago, one each second, whose webhooks are not sent. */
  List<FakeEvent> createPastEvents(int count) {
    Instant start = clock.instant().minus(ofHours(1));
    return IntStream.range(0, count)
        .mapToObj(
            index -> provider.createEvent(createSpec().withCreatedAt(start.plusSeconds(index))))
        .toList();
  }

  String sendWebhook(FakeEvent event) {
    Answer response = belay.receive("in", provider.createWebhook(event));
    assertThat(response.status()).isEqualTo(200);
    return new String(response.body(), UTF_8);
  }

  /** Starts a manual run. The call waits for a few seconds, so it is made on another thread. */
  long startAction(String since, boolean dryRun) {
    int actionCount = listActions().size();
    var _ =
        CompletableFuture.runAsync(
            () -> belay.operations().reconcile(new ReconcileRequest("in", since, dryRun)),
            Thread::startVirtualThread);
    waitUntilAsserted(() -> assertThat(listActions()).hasSize(actionCount + 1));
    return listActions().getFirst().id();
  }

  private List<BulkAction> listActions() {
    return belay.operations().listBulkActions(PageRequest.first(100)).data();
  }

  BulkAction getAction(long id) {
    return belay.operations().findBulkAction(id).orElseThrow();
  }

  /** Waits for an action, and skips each delay before a retry. */
  BulkAction waitForAction(long id) {
    waitUntilAsserted(() -> {
      BulkAction action = getAction(id);
      if (action.finishedAt() == null && action.reconciliation().error() != null) {
        clock.advance(ofSeconds(8));
      }
      assertThat(action.finishedAt()).isNotNull();
    });
    return getAction(id);
  }

  BulkAction reconcile(String since) {
    return waitForAction(startAction(since, false));
  }

  /** Lists the ids of the stored events, oldest first. */
  List<String> listStoredIds() {
    return listStoredEvents().stream().map(EventSummary::providerEventId).toList();
  }

  List<EventSummary> listStoredEvents() {
    return belay
        .operations()
        .searchEvents(
            SearchFilter.builder().source("in").build(), PageRequest.first(PageRequest.MAX_LIMIT))
        .data()
        .reversed();
  }

  List<String> listNotes(EventId id) {
    return belay.operations().findEventDetails(id).orElseThrow().notes().stream()
        .map(AuditNote::text)
        .toList();
  }

  Payload waitForPayload(FakeEvent event) {
    Predicate<Message> isEvent = message -> event.id().equals(message.event().providerEventId());
    waitUntilAsserted(() -> assertThat(handledMessages).anyMatch(isEvent));
    return handledMessages.stream().filter(isEvent).findFirst().orElseThrow().event().payload();
  }

  static List<String> listIds(List<FakeEvent> events) {
    return events.stream().map(FakeEvent::id).toList();
  }
}
