package dev.belay.internal.store.monitoring;

import dev.belay.model.ExternallyNamed;

/** The traffic metrics. Each is a column of the {@code traffic} table. */
public enum TrafficMetric implements ExternallyNamed {
  /** New events. */
  RECEIVED("received"),
  DUPLICATES("duplicates"),
  CONFLICTS("conflicts"),
  /** New events with no type and no route. */
  UNTYPED("untyped"),
  REJECTED("refused"),
  /** Requests rejected with 401. */
  UNAUTHORIZED("unauthorized"),
  /** Requests rejected with 503. */
  UNAVAILABLE("unavailable"),
  DELIVERED("delivered"),
  /** Failed attempts, not deliveries. */
  FAILED("failed"),
  DEAD("dead"),
  /** The time from queueing to success, summed over the successful deliveries. */
  LATENCY_MS("latency_ms"),
  /** The duration of all attempts, summed. */
  ATTEMPT_MS("attempt_ms"),
  /** Pending and held deliveries. It is a gauge, so a period reports its maximum. */
  BACKLOG("backlog");

  private final String externalName;

  TrafficMetric(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  String getColumnName() {
    return externalName;
  }
}
