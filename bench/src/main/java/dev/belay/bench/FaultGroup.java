package dev.belay.bench;

import java.util.Optional;

/** A group of {@link Fault}s that a run can select. */
enum FaultGroup {
  CRASHES,
  SIZES,
  CONFIGURATION,
  OPERATIONS,
  CLOCK,
  FAILOVER;

  /**
   * Returns why this group cannot run with {@code databaseEngine} on this machine, or empty if it
   * can.
   */
  Optional<String> findSkipReason(BenchmarkEnvironment.DatabaseEngine databaseEngine) {
    if (this == FAILOVER && databaseEngine == BenchmarkEnvironment.DatabaseEngine.SQLITE) {
      return Optional.of("SQLite has no standby");
    }
    if (this == CLOCK && ClockFaults.findLibfaketime().isEmpty()) {
      return Optional.of("libfaketime is not installed");
    }
    return Optional.empty();
  }
}
