package dev.belay.internal.dispatch.attempt;

import dev.belay.internal.event.PauseHistory;
import dev.belay.model.QueueId;
import java.util.List;

/** The periods in which no process served a destination. They do not count toward max-age. */
public interface Downtime {
  /**
   * A downtime that covers all time. It is used when a destination's uptime is unknown, so that
   * none of its deliveries expires.
   */
  PauseHistory ALWAYS = new PauseHistory(List.of(new PauseHistory.Interval(0, null)));

  Downtime UNKNOWN = (_, _) -> ALWAYS;

  /** Returns the downtime of {@code uptimeKey}, which is a result of {@link #getUptimeKey}. */
  PauseHistory getPeriods(String uptimeKey, long nowMillis);

  /**
   * Returns the key under which the uptime of {@code queueId} is stored. Partitions use their
   * destination's key, and all tenants' endpoints use a single key.
   */
  static String getUptimeKey(QueueId queueId) {
    return queueId.isEndpoint() ? QueueId.ENDPOINTS_START : queueId.getDestinationName();
  }
}
