package dev.belay.internal.store.operations;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.jdbc.StoreContext;
import java.time.Instant;

/**
 * Stores the console sessions that were signed out, until they would have expired. Every method
 * blocks.
 */
public final class RevokedLoginRepository {
  private final StoreContext store;

  public RevokedLoginRepository(StoreContext store) {
    this.store = store;
  }

  /** Revokes {@code session}, and audits that with {@code auditTarget} as the target. */
  public void revokeSession(String session, Instant expiresAt, String auditTarget) {
    store.commitAudited((sql, audit) -> {
      sql.update("DELETE FROM belay.sign_outs WHERE expires_at < ?", store.clock().millis());
      int insertedCount =
          sql.update(
              "INSERT INTO belay.sign_outs (session, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING",
              session,
              expiresAt);
      if (insertedCount > 0) {
        audit.record(AuditAction.SESSION_REVOKE, auditTarget);
      }
      return insertedCount;
    });
  }

  public boolean isRevoked(String session) {
    return store
            .reader()
            .read(sql -> sql.queryLong("SELECT 1 FROM belay.sign_outs WHERE session = ?", session))
        == 1;
  }
}
