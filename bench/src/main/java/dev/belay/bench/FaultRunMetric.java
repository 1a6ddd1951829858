package dev.belay.bench;

import java.util.Locale;

/** A count that a fault run reports. */
enum FaultRunMetric {
  ACKNOWLEDGED(false),
  DELIVERED(false),
  LOST(true),
  OUT_OF_ORDER(true),
  ALTERED(true),
  BAD_SIGNATURES(true),
  DELIVERED_DURING_PAUSE(true),
  CONFLICTING_IDS(true),
  CRASHES(true),
  REPEATED(false),
  /** Matched by a discard, and never delivered. */
  DISCARDED(false),
  /** Acknowledged by a primary that failed before it had replicated the commit. */
  UNREPLICATED(false),
  UNREPLICATED_AND_NOT_DELIVERED(false),
  /**
   * Accepted by the receiver while replication lagged. A failover can roll back the recorded
   * result, and so cause a repeated delivery.
   */
  DELIVERED_DURING_LAG(false);

  /** Whether a count above 0 fails the run. */
  final boolean isViolation;

  FaultRunMetric(boolean isViolation) {
    this.isViolation = isViolation;
  }

  String getLabel() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
