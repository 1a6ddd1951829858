package dev.belay.internal.config;

import dev.belay.internal.alerting.AlertChannel;
import dev.belay.internal.alerting.AlertSettings;
import dev.belay.spi.Destination;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The monitoring and alert settings.
 *
 * @param enabled false disables traffic statistics, per-event logging and alerts
 */
public record MonitoringConfig(boolean enabled, AlertSettings alerts) {

  /** Returns the destinations of the alert channels, by queue name. */
  public Map<String, Destination> getChannelDestinations() {
    return alerts.channels().stream()
        .map(AlertChannel::destination)
        .collect(Collectors.toUnmodifiableMap(Destination::name, destination -> destination));
  }
}
