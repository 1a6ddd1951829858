package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.spi.AttemptResult;
import dev.belay.testing.TestDestinationBuilder;
import dev.belay.testing.TestEventBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class EventLogListenerTest extends TelemetryTestBase {
  private static final String EVENT_FIELDS =
      "event_id source type provider_event_id tenant_id aggregate_id trace_id";

  @Test
  void brokerRetryLogsRetryDelayInsteadOfMaxAge() {
    try (var log = new CapturedLog(true)) {
      Event event = TestEventBuilder.event("e").toIncomingEvent(Instant.EPOCH, List.of()).event();
      var job =
          new DeliveryJob(
              new DeliveryId(new EventId(1, 2), 0),
              "queue",
              event,
              0,
              0,
              1,
              0,
              0,
              0,
              null,
              null,
              null,
              null);
      var attempt =
          new DeliveryResult.AttemptRecord(
              0, 100, new AttemptResult.Failed("not yet", false), null);
      var relayed =
          new DeliveryResult.Disposition.Relayed(Duration.ofDays(3).toMillis(), 1, 5_100L);

      buildBelay(_ -> {});
      new EventLogListener(
              log.writer, DefaultMonitoringService.from(belay.watching()).getKeyRedactor())
          .onResultRecorded(
              new TestDestinationBuilder("queue", HttpTarget.of("http://127.0.0.1")).build(),
              new DeliveryResult(job, attempt, relayed, null));

      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(1));
      assertThat(log.parseJsonLines().getFirst().path("retry_in_ms").asLong()).isEqualTo(5_000);
    }
  }

  @Test
  void logLinesCoverEventLifecycleWithoutSecrets() {
    try (var log = new CapturedLog(true)) {
      buildBelay(_ -> {});
      EventLog.attach(belay.watching(), log.writer);
      belay.start();
      sendAcceptedEvent("e1", "flaky");
      sendAcceptedEvent("e1", "flaky");
      sendAcceptedEvent("e2", "poison");
      assertThat(sendEvent("e3", "flaky", Headers.of("X-Token", "a-wrong-token"))).isEqualTo(401);
      triggerRetry();
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(7));
      belay.operations().reportOutcome(handledMessages.getFirst().delivery(), "shipped");
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(8));

      Map<String, JsonNode> linesByVerdict =
          log.parseJsonLines().stream()
              .collect(
                  Collectors.toMap(
                      line -> line.path("verdict").asString("outcome"),
                      line -> line,
                      (firstLine, _) -> firstLine));
      assertFieldNames(
          linesByVerdict.get("new"),
          "verdict "
              + EVENT_FIELDS
              + " dedupe_key signature_verified bytes deliveries dead_letter_reason"
              + " ingress_latency_ms queue_enqueue_latency_ms");
      assertFieldNames(
          linesByVerdict.get("refused"), "verdict source status cause peer signature_verified");
      assertFieldNames(
          linesByVerdict.get("retry"),
          "verdict destination delivery_id "
              + EVENT_FIELDS
              + " retry_count status error queue_wait_ms worker_processing_latency_ms retry_in_ms"
              + " dead_letter_reason final_business_outcome");
      assertFieldNames(
          linesByVerdict.get("outcome"), "delivery_id event_id final_business_outcome");
      JsonNode firstLine = linesByVerdict.get("new");
      assertThat(firstLine.toString())
          .contains(
              "\"provider_event_id\":\"e1\"",
              "\"aggregate_id\":\"o1\"",
              "\"tenant_id\":null",
              "\"signature_verified\":true");
      assertThat(firstLine.path("dedupe_key").asString()).hasSize(32);
      assertThat(firstLine.path("queue_enqueue_latency_ms").asDouble())
          .isPositive()
          .isLessThanOrEqualTo(firstLine.path("ingress_latency_ms").asDouble());
      for (String field : List.of("dedupe_key", "event_id")) {
        assertThat(linesByVerdict.get("duplicate").path(field)).isEqualTo(firstLine.path(field));
      }
      assertThat(linesByVerdict.get("refused").toString())
          .contains("\"status\":401", "\"signature_verified\":false");
      assertThat(linesByVerdict.get("retry").toString()).contains("\"retry_count\":0", "not yet");
      assertThat(linesByVerdict.get("delivered").toString())
          .contains("\"retry_count\":1", "\"final_business_outcome\":\"paid\"");
      assertThat(linesByVerdict.get("delivered").path("trace_id"))
          .isEqualTo(firstLine.path("trace_id"));
      assertThat(linesByVerdict.get("delivered").path("worker_processing_latency_ms").isNumber())
          .isTrue();
      assertThat(linesByVerdict.get("dead").path("dead_letter_reason").asString())
          .contains("no such <order>");
      assertThat(linesByVerdict.get("outcome").path("final_business_outcome").asString())
          .isEqualTo("shipped");
      assertThat(String.join("\n", log.getLines()))
          .doesNotContain(TOKEN, "a-wrong-token", "4242-private");
    }
  }

  @Test
  void deliveryExpiredByMaxAgeIsLogged() {
    try (var log = new CapturedLog(true);
        var clock = new OffsetClockScheduler()) {
      buildBelay(builder ->
          builder
              .loop(clock)
              .destination("app", app -> app.retry(ofHours(1000)).set("max-age", "20s")));
      EventLog.attach(belay.watching(), log.writer);
      belay.start();
      sendAcceptedEvent("e1", "flaky");
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(2));
      waitUntilAsserted(() -> {
        // Advance in small steps, because one large step would count as downtime.
        clock.advance(ofMillis(500));
        assertThat(log.parseJsonLines())
            .filteredOn(line -> line.path("event").asString().equals("expiry"))
            .anySatisfy(line -> {
              EventId id = EventId.parse(line.path("event_id").asString()).orElseThrow();
              assertThat(belay.operations().findEventDetails(id).orElseThrow().deliveries())
                  .extracting(DeliverySummary::deadLetterReason)
                  .containsExactly(line.path("dead_letter_reason").asString());
            });
      });
      belay.close();
    }
  }

  private static void assertFieldNames(JsonNode line, String expectedNames) {
    assertThat(String.join(" ", line.propertyNames()))
        .isEqualTo("time level event " + expectedNames);
  }
}
