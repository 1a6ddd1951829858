package dev.belay.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.redaction.RedactingMonitoringService;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.MissingOutcome;
import dev.belay.monitoring.MonitoringService;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.Response;
import dev.belay.telemetry.internal.PrometheusExporter;
import io.vertx.core.Future;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The admin API handlers for alerts, monitoring status, missing outcomes and Prometheus metrics.
 */
public final class MonitoringHandlers {

  /**
   * The errors that may have no firing alert, because they are below the alert thresholds or
   * monitoring is off.
   */
  record MonitoringStatus(
      boolean enabled, @Nullable String reloadError, List<DestinationError> lastErrors) {}

  private final MonitoringService monitoring;
  private final Supplier<String> metricsScraper;

  /** Separate from the other requests' executor, so that slow queries do not delay a scrape. */
  private final BlockingExecutor scrapeExecutor = new BlockingExecutor("metrics", 1);

  public MonitoringHandlers(MonitoringService monitoring, Supplier<String> metricsScraper) {
    this.monitoring = new RedactingMonitoringService(monitoring);
    this.metricsScraper = metricsScraper;
  }

  Future<Response> scrapeMetrics() {
    return scrapeExecutor.submit(() ->
        Response.of(200, PrometheusExporter.CONTENT_TYPE, metricsScraper.get().getBytes(UTF_8)));
  }

  MonitoringStatus getStatus(ApiRequest request) {
    ListQuery.of(request).rejectFiltersExcept();
    return new MonitoringStatus(
        monitoring.isEnabled(),
        monitoring.getReloadError().orElse(null),
        List.copyOf(new TreeMap<>(monitoring.getLastErrors()).values()));
  }

  /**
   * Returns one page of alerts. They are sorted by key, and the cursor is the hex-encoded key of
   * the next page's first alert.
   */
  Page<Alert> listAlerts(ApiRequest request) {
    PageRequest pageRequest =
        ListQuery.of(request, PageRequest.MAX_LIMIT).rejectFiltersExcept().pageRequest();
    String startCursor = Objects.requireNonNullElse(pageRequest.cursor(), "");
    List<Alert> remainingAlerts =
        monitoring.getFiringAlerts().stream()
            .filter(alert -> toCursor(alert).compareTo(startCursor) >= 0)
            .toList();
    return Page.createWithInclusiveCursor(
        remainingAlerts, pageRequest.limit(), MonitoringHandlers::toCursor);
  }

  private static String toCursor(Alert alert) {
    return HexFormat.of().formatHex(alert.formatKey().getBytes(UTF_8));
  }

  Page<MissingOutcome> listMissingOutcomes(ApiRequest request) {
    ListQuery query = ListQuery.of(request).rejectFiltersExcept("destination");
    return monitoring.listMissingOutcomes(
        query.toSearchFilter().destination(), query.pageRequest());
  }
}
