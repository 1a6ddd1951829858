package dev.belay.telemetry.internal;

import dev.belay.internal.monitoring.DefaultMonitoringService;
import dev.belay.monitoring.MonitoringService;

/** Logs one structured line for each ingested event, rejection, attempt, expiry and outcome. */
public final class EventLog {
  private EventLog() {}

  /**
   * Starts logging to {@code logWriter}. Call this before Belay starts, or events may be missed.
   */
  public static void attach(MonitoringService monitoringService, AsyncLogWriter logWriter) {
    var monitoring = DefaultMonitoringService.from(monitoringService);
    monitoring.addListener(new EventLogListener(logWriter, monitoring.getKeyRedactor()));
  }
}
