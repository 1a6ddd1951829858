package dev.belay.internal.redaction;

import static dev.belay.internal.access.Actor.HIDDEN;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.Actor;
import dev.belay.internal.alerting.AlertRule;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.MissingOutcome;
import dev.belay.model.operations.TrafficPoint;
import dev.belay.monitoring.MonitoringService;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes from alerts and last errors what the current {@link Actor} may not read. */
public record RedactingMonitoringService(MonitoringService delegate) implements MonitoringService {
  private static final Pattern DEAD_LETTERS_SUMMARY =
      Pattern.compile("(?s)(.*? dead letters?(?:, such as: |: |(?=\\.\\z)))(.*)(\\.)");
  private static final Pattern UNREACHABLE_SUMMARY =
      Pattern.compile("(?s)(.*? The last error: )(.*)(\\.)");

  @Override
  public boolean isEnabled() {
    return delegate.isEnabled();
  }

  @Override
  public Map<String, DestinationError> getLastErrors() {
    if (Actor.getCurrent().canReadPayloads()) {
      return delegate.getLastErrors();
    }
    var errors = new HashMap<>(delegate.getLastErrors());
    errors.replaceAll((_, error) ->
        new DestinationError(
            error.destination(),
            DiagnosticRedactor.redactFailure(error.message()),
            error.at(),
            error.recovered(),
            error.unreachableSince()));
    return errors;
  }

  @Override
  public List<Alert> getUnservedWorkAlerts() {
    return redactAlerts(delegate.getUnservedWorkAlerts());
  }

  @Override
  public Optional<String> getReloadError() {
    return delegate.getReloadError();
  }

  @Override
  public List<Alert> getFiringAlerts() {
    return redactAlerts(delegate.getFiringAlerts());
  }

  @Override
  public List<TrafficPoint> readTraffic(MetricScope scope, Duration span, Duration step) {
    return delegate.readTraffic(scope, span, step);
  }

  @Override
  public Page<MissingOutcome> listMissingOutcomes(
      @Nullable String destination, PageRequest pageRequest) {
    return delegate.listMissingOutcomes(destination, pageRequest);
  }

  @Override
  public Duration getRetentionLag() {
    return delegate.getRetentionLag();
  }

  private static List<Alert> redactAlerts(List<Alert> alerts) {
    return Actor.getCurrent().canReadPayloads()
        ? alerts
        : alerts.stream()
            .map(alert ->
                new Alert(
                    alert.rule(),
                    alert.subject(),
                    redactSummary(alert),
                    alert.action(),
                    alert.since()))
            .toList();
  }

  private static String redactSummary(Alert alert) {
    String summary = alert.summary();
    AlertRule rule =
        Stream.of(AlertRule.values())
            .filter(candidate -> candidate.getExternalName().equals(alert.rule()))
            .findAny()
            .orElse(null);
    return switch (rule) {
      case DEAD_LETTERS -> DiagnosticRedactor.redactWrappedFailure(DEAD_LETTERS_SUMMARY, summary);
      case DESTINATION_UNREACHABLE ->
          DiagnosticRedactor.redactWrappedFailure(UNREACHABLE_SUMMARY, summary);
      case MISSED_EVENTS, RECONCILIATION_FAILED ->
          requireNonNull(DiagnosticRedactor.redactReconciliationError(summary));
      // The database's error may quote a row.
      case DATABASE -> "New events are rejected: " + HIDDEN + ".";
      // These summaries have only names, counts, durations and configuration errors.
      case DELIVERY_RATE,
          RETRY_BACKLOG,
          NO_SUCCESS,
          SOURCE_SILENT,
          SIGNATURE_FAILURES,
          CONFLICTS,
          UNREADABLE_TYPE,
          UNROUTED_EVENTS,
          UNKNOWN_DESTINATION,
          UNSERVED_WORK,
          MISSING_OUTCOMES,
          LOW_DISK,
          UNAVAILABLE,
          CONFIG_RELOAD_FAILED,
          MASTER_KEY,
          RETENTION_LAG,
          TENANTS_FAILING,
          MESSAGES_EXHAUSTED,
          ENDPOINTS_DISABLED,
          ALERT_CHANNEL ->
          summary;
      case null, default -> HIDDEN;
    };
  }
}
