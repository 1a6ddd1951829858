package dev.belay.monitoring;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.MissingOutcome;
import dev.belay.model.operations.TrafficPoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Provides alerts and traffic statistics. The module {@code belay-telemetry} builds logs, metrics
 * and traces on it. Thread-safe.
 */
public interface MonitoringService {
  /**
   * Returns false with {@code monitoring: off}, which disables alerts, statistics and last errors.
   */
  boolean isEnabled();

  /** Returns the last error of each destination that has had one, by name. Does not block. */
  Map<String, DestinationError> getLastErrors();

  /** Returns the alerts about work that no running node can deliver. Does not block. */
  List<Alert> getUnservedWorkAlerts();

  /** Returns why this node's last reload failed, if it did. */
  Optional<String> getReloadError();

  /**
   * Returns the firing alerts, which are at most a few seconds old. Does not block, even if the
   * database is unavailable.
   */
  List<Alert> getFiringAlerts();

  /**
   * Returns the cluster's traffic over the last {@code span}, oldest point first. Blocks.
   *
   * @throws dev.belay.model.OperationException of kind {@code INVALID} if {@code step} is not a
   *     multiple of {@link MetricScope#getPeriodMillis}, or if {@code span} is not 1 to 1,500 steps
   *     or is longer than statistics are retained
   */
  List<TrafficPoint> readTraffic(MetricScope scope, Duration span, Duration step);

  /**
   * Lists the deliveries that got no business outcome within {@code outcome-within}. Blocks.
   *
   * @param destination null for all destinations
   */
  Page<MissingOutcome> listMissingOutcomes(@Nullable String destination, PageRequest pageRequest);

  /**
   * Returns the time since retention last had nothing to delete. Retention waits up to five minutes
   * between passes.
   */
  Duration getRetentionLag();
}
