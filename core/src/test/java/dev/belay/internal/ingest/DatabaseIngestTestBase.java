package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.operations.EventDetails;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;

/**
 * A base class for tests that convert requests to events as a source does, and commit them to a
 * real database.
 */
abstract class DatabaseIngestTestBase extends VirtualTimeTestBase {
  private String settings;

  @BeforeEach
  void startEngine() {
    engine.configure();
  }

  void configureSource(String sourceSettings) {
    settings = sourceSettings;
  }

  Request createSignedRequest(String body) {
    return createFixture().createSignedRequest(body);
  }

  static Request createRequest(String method, String query, String body, String... headers) {
    return new Request(method, query, Headers.of(headers), body.getBytes(UTF_8), null);
  }

  static Request replaceQuery(Request request, String query) {
    return new Request(request.method(), query, request.headers(), request.body(), null);
  }

  List<IncomingEvent> createIncomingEvents(Request request) {
    IngestFixture fixture = createFixture();
    assertThat(fixture.sendRequest(request).status()).isEqualTo(200);
    return fixture.submittedEvents;
  }

  List<AdmissionResult> commitEvents(List<IncomingEvent> incomingEvents) {
    return engine.awaitResult(engine.getStore().getEventWriter().storeEvents(incomingEvents));
  }

  AdmissionResult ingestRequest(Request request) {
    return commitEvents(createIncomingEvents(request)).getFirst();
  }

  /** Commits each request separately, and returns the admission status of every event. */
  List<AdmissionResult.Status> ingestRequests(Request... requests) {
    return List.of(requests).stream()
        .flatMap(request -> commitEvents(createIncomingEvents(request)).stream())
        .map(AdmissionResult::status)
        .toList();
  }

  EventDetails getEventDetails(AdmissionResult result) {
    return engine
        .getStore()
        .getSearchRepository()
        .findEventDetails(result.eventId(), Set.of())
        .orElseThrow();
  }

  private IngestFixture createFixture() {
    IngestFixture fixture = IngestFixture.of(settings);
    fixture.now = clock.instant();
    return fixture;
  }
}
