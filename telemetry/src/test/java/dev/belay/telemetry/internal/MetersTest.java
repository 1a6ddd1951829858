package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.telemetry.Meters;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetersTest extends TelemetryTestBase {
  @Test
  void rejectionsAppearInPreviouslyBoundRegistry() {
    buildBelay(_ -> {});
    var registry = new SimpleMeterRegistry();
    new Meters(belay.watching()).bindTo(registry);
    belay.start();

    sendEvent("e1", "paid", Headers.NONE);
    sendEvent("e2", "paid", Headers.NONE);
    belay.receive("absent", Request.post(Headers.NONE, new byte[0]));

    waitUntilAsserted(() -> {
      assertThat(registry.get("belay.refusals").tag("source", "in").functionCounter().count())
          .isEqualTo(2);
      assertThat(
              registry
                  .get("belay.refusals")
                  .tag("cause", "unknown-source")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
    });
  }

  @Test
  void reconciliationMetersAppearInPreviouslyBoundRegistry() {
    buildBelay(this::addReconciledSource);
    providerApi.setApiKeyRevoked(true);
    var registry = new SimpleMeterRegistry();
    new Meters(belay.watching()).bindTo(registry);
    belay.start();

    waitUntilAsserted(() ->
        assertThat(registry.find("belay.reconciliation.failed").gauges())
            .extracting(gauge -> gauge.getId().getTag("source") + "=" + gauge.value())
            .containsExactly("square=1.0"));
  }

  @Test
  void timersHaveSameBucketsAsServerHistogramsWhenBoundTwice() {
    buildBelay(_ -> {});
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var meters = new Meters(belay.watching());
    meters.bindTo(registry);
    belay.start();
    meters.bindTo(registry);
    new Meters(belay.watching()).bindTo(registry);

    sendAcceptedEvent("e1", "paid");
    sendAcceptedEvent("e2", "poison");

    try (var log = new CapturedLog(true)) {
      var exporter = new PrometheusExporter(belay.watching(), log.writer);
      waitUntilAsserted(() ->
          assertThat(listBucketLines(registry.scrape()))
              .contains(
                  "belay_ingress_seconds_bucket{source=\"in\",le=\"+Inf\"} 2",
                  "belay_attempt_seconds_bucket{destination=\"app\",le=\"+Inf\"} 2",
                  "belay_delivery_seconds_bucket{destination=\"app\",le=\"3600.0\"} 1")
              .isEqualTo(listBucketLines(exporter.scrape())));
    }
  }

  private static List<String> listBucketLines(String scrape) {
    return scrape.lines().filter(line -> line.contains("_bucket{")).toList();
  }
}
