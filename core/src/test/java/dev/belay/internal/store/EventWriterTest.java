package dev.belay.internal.store;

import static dev.belay.internal.event.AdmissionResult.Status.CONFLICT;
import static dev.belay.internal.event.AdmissionResult.Status.DUPLICATE;
import static dev.belay.internal.event.AdmissionResult.Status.NEW;
import static dev.belay.internal.event.AdmissionResult.Status.REJECTED;
import static dev.belay.testing.TestEventBuilder.event;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.LedgerException;
import dev.belay.model.PageRequest;
import dev.belay.model.Payload;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.VirtualTimeTestBase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventWriterTest extends VirtualTimeTestBase {

  @BeforeEach
  void configureEngine() {
    engine.configure(createAppDestination());
  }

  private IncomingEvent createEventWithKey(
      String body, DedupeKey.Role role, String keyName, DedupeKey... extraKeys) {
    IncomingEvent baseEvent =
        event(body).toIncomingEvent(clock.instant(), List.of(createAppDestination().build()));
    var keys = new ArrayList<>(List.of(extraKeys));
    keys.add(DedupeKey.of(role, baseEvent.bodySha256(), clock.instant().plusSeconds(60), keyName));
    return new IncomingEvent(baseEvent.event(), baseEvent.bodySha256(), keys, baseEvent.routes());
  }

  private AdmissionResult storeEvent(IncomingEvent incomingEvent) {
    return engine
        .awaitResult(engine.getStore().getEventWriter().storeEvents(List.of(incomingEvent)))
        .getFirst();
  }

  @Test
  void concurrentDuplicatesAreStoredOnceInOneCommit() {
    clock.advance(ofMillis(100));
    int initialCommitCount = database.getCommitCount();
    var futures =
        IntStream.range(0, 20).mapToObj(_ -> engine.ingestAsync(List.of(event("a")))).toList();
    List<AdmissionResult> results =
        futures.stream().map(future -> engine.awaitResult(future).getFirst()).toList();
    assertThat(database.getCommitCount() - initialCommitCount).isEqualTo(1);
    assertThat(results)
        .extracting(AdmissionResult::eventId)
        .containsOnly(results.getFirst().eventId());
    assertThat(results)
        .extracting(AdmissionResult::status)
        .containsOnlyOnce(NEW)
        .contains(DUPLICATE);
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames()).containsExactly("a");
    assertThat(engine.readEventDetails("a").event().repeats()).isEqualTo(19);
  }

  @Test
  void sameIdAtTwoSourcesCreatesTwoEvents() {
    assertThat(engine.ingest(event("a").source("x"), event("a").source("y")))
        .extracting(AdmissionResult::status)
        .containsExactly(NEW, NEW);
  }

  @Test
  void conflictingBodyIsStoredOnceAndNotDelivered() {
    EventId firstId = engine.ingest(event("a")).getFirst().eventId();
    assertThat(engine.ingest(event("a").body("changed"), event("a").body("changed")))
        .containsOnly(new AdmissionResult(CONFLICT, firstId));
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames()).hasSize(1);
    List<EventId> conflicts = engine.readEventDetails("a").conflicts();
    assertThat(conflicts).hasSize(1);
    assertThat(
            engine
                .getStore()
                .getSearchRepository()
                .findEvent(conflicts.getFirst())
                .orElseThrow()
                .payload()
                .body())
        .asString(UTF_8)
        .isEqualTo("changed");
  }

  @Test
  void dedupeKeyIsReusableAfterExpiry() {
    assertThat(storeEvent(createEventWithKey("a", DedupeKey.Role.IDENTITY, "id")).status())
        .isEqualTo(NEW);
    clock.advance(ofSeconds(61));
    AdmissionResult secondResult =
        storeEvent(createEventWithKey("a", DedupeKey.Role.IDENTITY, "id"));
    assertThat(secondResult.status()).isEqualTo(NEW);
    assertThat(storeEvent(createEventWithKey("a", DedupeKey.Role.IDENTITY, "id")))
        .isEqualTo(new AdmissionResult(DUPLICATE, secondResult.eventId()));
  }

  @Test
  void rejectedEventStoresNoDedupeKey() {
    storeEvent(createEventWithKey("a", DedupeKey.Role.SINGLE_USE, "token"));
    IncomingEvent validEvent = createEventWithKey("b", DedupeKey.Role.IDENTITY, "id");
    assertThat(
            storeEvent(
                    createEventWithKey(
                        "b",
                        DedupeKey.Role.SINGLE_USE,
                        "token",
                        validEvent.dedupeKeys().getFirst()))
                .status())
        .isEqualTo(REJECTED);
    assertThat(storeEvent(validEvent).status()).isEqualTo(NEW);
  }

  @Test
  void suspectedDuplicateIsStoredWithNote() {
    EventId firstId =
        storeEvent(createEventWithKey("a", DedupeKey.Role.SUSPECTED_DUPLICATE, "body")).eventId();
    assertThat(
            storeEvent(createEventWithKey("b", DedupeKey.Role.SUSPECTED_DUPLICATE, "body"))
                .status())
        .isEqualTo(NEW);
    assertThat(engine.listNotes("b")).singleElement().asString().contains(firstId.toString());
  }

  @Test
  void invalidWriteDoesNotFailItsBatch() {
    var earlierWrite = engine.ingestAsync(List.of(event("before")));
    var invalidWrite =
        engine
            .getStore()
            .getRejectionRepository()
            .addRejection(new Rejection(clock.instant(), "shop", 401, null, null, null));
    var laterWrite = engine.ingestAsync(List.of(event("after")));
    assertThatThrownBy(() -> engine.awaitResult(invalidWrite)).isInstanceOf(LedgerException.class);
    assertThat(engine.awaitResult(earlierWrite).getFirst().status()).isEqualTo(NEW);
    assertThat(engine.awaitResult(laterWrite).getFirst().status()).isEqualTo(NEW);
    assertThat(engine.getStore().findIngestionFailure()).isEmpty();
  }

  @Test
  void arbitraryTextAndBytesRoundTripUnchanged() {
    String unusualText = "a\0b\n'; --\ud800 🎈 \ufdd00041 " + "x".repeat(400);
    byte[] body = {0, (byte) 0xEB, '\r', '\n'};
    var headers = Headers.of("X-Odd", "a: b\u00eb", "x-odd", "");
    var expectedEvent =
        new Event(
            "shop",
            null,
            unusualText,
            unusualText,
            unusualText,
            clock.instant(),
            Instant.EPOCH,
            "trace",
            new Payload("GET", "a=%27", headers, body));
    EventId id =
        storeEvent(new IncomingEvent(expectedEvent, Sha256.hashBytes(body), List.of(), List.of()))
            .eventId();
    assertThat(engine.getStore().getSearchRepository().findEvent(id).orElseThrow())
        .usingRecursiveComparison()
        .isEqualTo(expectedEvent);
    SearchFilter filter =
        SearchFilter.parse(Map.of("key", unusualText, "unrouted", "true"), clock.instant());
    assertThat(
            engine
                .getStore()
                .getSearchRepository()
                .searchEvents(filter, PageRequest.first(10))
                .data())
        .extracting(EventSummary::id)
        .containsExactly(id);
  }

  @Test
  void storedRejectionsAreLimitedPerSource() {
    RejectionRepository rejections = engine.getStore().getRejectionRepository();
    engine.awaitResult(
        rejections.addRejection(
            new Rejection(clock.instant(), "quiet", 401, "stale", "too old", null)));
    for (int i = 0; i < 300; i++) {
      engine.awaitResult(
          rejections.addRejection(
              new Rejection(clock.instant(), null, 404, "unknown", "number " + i, "::1")));
    }
    List<Rejection> storedRejections =
        rejections.listRejections(null, PageRequest.first(1000)).data();
    assertThat(storedRejections).hasSize(RejectionRepository.MAX_ROWS_PER_SOURCE + 1);
    assertThat(storedRejections.getFirst().detail()).isEqualTo("number 299");
    assertThat(rejections.listRejections("quiet", PageRequest.first(10)).data())
        .extracting(Rejection::cause)
        .containsExactly("stale");
  }
}
