package dev.belay.observability.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.ReconciliationStatus;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReconciliationMetersTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ReconciliationMeters meters = new ReconciliationMeters(registry);

  @Test
  void sharedLabelHasSumsAndEarliestVerifiedTime() {
    meters.updateStatuses(
        Map.of("(other)", List.of(createStatus(200, null), createStatus(100, "failed"))));

    assertThat(registry.scrape())
        .contains(
            "belay_reconciliation_verified_timestamp_seconds{source=\"(other)\"} 100.0",
            "belay_reconciliation_missed_events_total{source=\"(other)\"} 10.0",
            "belay_reconciliation_recovered_events_total{source=\"(other)\"} 6.0",
            "belay_reconciliation_outstanding_events{source=\"(other)\"} 4.0",
            "belay_reconciliation_failed{source=\"(other)\"} 1.0");
  }

  @Test
  void metersExistOnlyWhileSourceIsReconciled() {
    meters.updateStatuses(Map.of("first", List.of(createStatus(100, "failed"))));
    meters.updateStatuses(Map.of("second", List.of(ReconciliationStatus.NOT_STARTED)));

    assertThat(registry.scrape())
        .contains("belay_reconciliation_verified_timestamp_seconds{source=\"second\"} NaN")
        .doesNotContain("first");
  }

  private static ReconciliationStatus createStatus(long verifiedUntilSeconds, String error) {
    Instant time = Instant.ofEpochSecond(verifiedUntilSeconds);
    return new ReconciliationStatus(Instant.EPOCH, time, time, time, 5, 3, 2, null, time, 5, error);
  }
}
