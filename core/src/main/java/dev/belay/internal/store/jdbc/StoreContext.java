package dev.belay.internal.store.jdbc;

import dev.belay.internal.access.Actor;
import dev.belay.internal.concurrent.Futures;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;

/** The dependencies that all repositories of one database share. */
public record StoreContext(
    GroupCommitWriter writer, ReadExecutor reader, Database database, InstantSource clock) {
  /** Commits {@code callback} and returns its result, or rolls it back if it throws. Blocking. */
  public <T> T commit(SqlCallback<T> callback) {
    return Futures.await(writer.submit(callback));
  }

  /** Like {@link #commit}, for a change that the current {@link Actor} makes. */
  public <T> T commitAudited(AuditTrail.Callback<T> callback) {
    return Futures.await(submitAudited(callback));
  }

  /**
   * Commits {@code callback} together with the audit entries that it records, and then logs them.
   */
  public <T> CompletableFuture<T> submitAudited(AuditTrail.Callback<T> callback) {
    record Audited<R>(R result, AuditTrail audit) {}
    Actor actor = Actor.getCurrent();
    return writer
        .submit(sql -> {
          var audit = new AuditTrail(actor, sql, clock.instant());
          return new Audited<>(callback.run(sql, audit), audit);
        })
        .thenApply(audited -> {
          audited.audit().logEntries();
          return audited.result();
        });
  }
}
