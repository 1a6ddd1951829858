package dev.belay.internal.retention;

import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.store.access.AuditLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/**
 * Periodically deletes the entries of the audit log that are older than {@code audit-retention}.
 */
public record AuditRetentionTask(
    AuditLog auditLog, InstantSource clock, Supplier<Duration> retention)
    implements LifecycleComponent {
  private static final long INTERVAL_MILLIS = Duration.ofMinutes(10).toMillis();

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    return List.of(
        BackgroundTask.onLeaseHolder(
            "audit-retention", Duration.ofMinutes(1).toMillis(), this::deleteExpiredEntries));
  }

  /** Deletes one batch, and returns the milliseconds until the next run. */
  private long deleteExpiredEntries() {
    return auditLog.deleteEntriesBefore(clock.instant().minus(retention.get()))
        ? 0
        : INTERVAL_MILLIS;
  }
}
