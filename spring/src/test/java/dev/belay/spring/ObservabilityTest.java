package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** Runs Actuator and Micrometer Tracing, in an application that declares no bean for Belay. */
class ObservabilityTest {
  private static final InMemorySpanExporter EXPORTER = InMemorySpanExporter.create();
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static ConfigurableApplicationContext app;

  @EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
  static class Application {
    @Bean
    InMemorySpanExporter spanExporter() {
      return EXPORTER;
    }

    @Bean
    SecurityFilterChain filterChain(HttpSecurity http) {
      return http.build();
    }
  }

  /** Depends on both Belay and the registry, which must not cause a cycle. */
  record Handlers(WebhookOutbox outbox, ObservationRegistry observations, MeterRegistry meters) {
    @WebhookHandler("app")
    void publishReceipt() {
      Observation.createNotStarted("application work", observations)
          .observe(() -> outbox.publish(outbox.json("order.paid", Map.of()).to("receipts")));
    }

    @WebhookHandler("receipts")
    void issueReceipt() {}
  }

  @BeforeAll
  static void startApplication() {
    app =
        TestApplications.createBuilder(Application.class, Handlers.class)
            .properties(
                "belay.sources.in.provider=none",
                "belay.sources.in.to=app",
                "spring.data.jpa.repositories.enabled=false",
                "management.endpoints.web.exposure.include=metrics",
                "management.tracing.sampling.probability=1",
                "management.opentelemetry.tracing.export.schedule-delay=10ms")
            .run();
  }

  @AfterAll
  static void stopApplication() {
    app.close();
    CLIENT.close();
  }

  @Test
  void webhookAppearsInSendersTraceAndInActuatorMetrics() throws Exception {
    String traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
    sendRequest(
        createRequest("/in/in")
            .header("traceparent", "00-" + traceId + "-00f067aa0ba902b7-01")
            .POST(HttpRequest.BodyPublishers.ofString("{}")));

    waitUntilAsserted(() ->
        assertThat(describeTrace(traceId))
            .containsExactlyInAnyOrder(
                "00f067aa0ba902b7 > receive in",
                "receive in > handle app",
                "handle app > application work",
                "application work > publish",
                "publish > handle receipts"));
    assertThat(
            sendRequest(
                createRequest("/actuator/metrics/belay.receipts?tag=source:in&tag=verdict:new")))
        .contains("\"value\":1.0");
    waitUntilAsserted(() ->
        assertThat(
                sendRequest(createRequest("/actuator/metrics/belay.attempt?tag=destination:app")))
            .contains("\"statistic\":\"COUNT\",\"value\":1.0"));
  }

  @Test
  void messageToTenantAppearsInCallersTrace() {
    Belay belay = app.getBean(Belay.class);
    belay.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    var message = NewMessage.json("invoice.paid", "{}");

    String traceId =
        Observation.createNotStarted("billing", app.getBean(ObservationRegistry.class))
            .observe(() -> {
              app.getBean(WebhookOutbox.class).publish("acme", message);
              belay.sending().publishAndCommit("acme", message);
              return io.opentelemetry.api.trace.Span.current().getSpanContext().getTraceId();
            });

    waitUntilAsserted(() ->
        assertThat(describeTrace(traceId))
            .containsExactlyInAnyOrder(
                "0000000000000000 > billing", "billing > publish", "billing > publish"));
  }

  private static List<String> describeTrace(String traceId) {
    List<SpanData> spans =
        EXPORTER.getFinishedSpanItems().stream()
            .filter(span -> span.getTraceId().equals(traceId))
            .toList();
    Map<String, String> namesById =
        spans.stream().collect(Collectors.toMap(SpanData::getSpanId, SpanData::getName));
    return spans.stream()
        .map(span ->
            namesById.getOrDefault(span.getParentSpanId(), span.getParentSpanId())
                + " > "
                + span.getName())
        .toList();
  }

  private static HttpRequest.Builder createRequest(String path) {
    String port = app.getEnvironment().getProperty("local.server.port");
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private static String sendRequest(HttpRequest.Builder request) throws Exception {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }
}
