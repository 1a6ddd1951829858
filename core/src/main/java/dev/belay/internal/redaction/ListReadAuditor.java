package dev.belay.internal.redaction;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.access.AuditLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Audits the reads of lists whose rows quote a body or a secret. The console refreshes such a list
 * every few seconds, so an actor's identical reads are recorded once per {@link #INTERVAL}.
 */
public final class ListReadAuditor {
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  private record Read(Actor actor, AuditAction action, String target, String detail) {}

  private final AuditLog auditLog;
  private final InstantSource clock;
  private final Map<Read, Long> expiryMillisByRead = new ConcurrentHashMap<>();

  public ListReadAuditor(AuditLog auditLog, InstantSource clock) {
    this.auditLog = auditLog;
    this.clock = clock;
  }

  /** Blocks until the entry is written. */
  void recordRead(AuditAction action, String target, String detail) {
    long nowMillis = clock.millis();
    expiryMillisByRead.values().removeIf(expiryMillis -> expiryMillis <= nowMillis);
    var read = new Read(Actor.getCurrent(), action, target, detail);
    if (expiryMillisByRead.putIfAbsent(read, nowMillis + INTERVAL.toMillis()) == null) {
      Futures.await(auditLog.recordRead(action, target, detail));
    }
  }
}
