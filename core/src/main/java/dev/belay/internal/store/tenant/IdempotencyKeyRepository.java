package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** Stores the reservations and the encrypted responses of idempotency keys. Every method blocks. */
public final class IdempotencyKeyRepository {
  private final StoreContext store;

  IdempotencyKeyRepository(StoreContext store) {
    this.store = store;
  }

  /**
   * Reserves an idempotency key for {@code timeout}. Returns false if another request has reserved
   * it or has stored a response.
   */
  public boolean reserveIdempotencyKey(UUID hash, Duration timeout) {
    long nowMillis = store.clock().millis();
    return store.commit(sql ->
        sql.update(
            """
            INSERT INTO belay.kept_answers AS k (hash, expires_at) VALUES (?, ?)
            ON CONFLICT (hash) DO UPDATE SET sealed = NULL, expires_at = excluded.expires_at WHERE k.expires_at <= ?
            """,
            hash,
            nowMillis + timeout.toMillis(),
            nowMillis))
        == 1;
  }

  public void saveResponse(UUID hash, DeferredCiphertext response, Duration retention) {
    store.commit(sql ->
        sql.update(
            "UPDATE belay.kept_answers SET sealed = ?, expires_at = ? WHERE hash = ?",
            response.encrypt(sql),
            store.clock().millis() + retention.toMillis(),
            hash));
  }

  public void releaseIdempotencyKey(UUID hash) {
    store.commit(sql -> sql.update("DELETE FROM belay.kept_answers WHERE hash = ?", hash));
  }

  public Optional<byte[]> findResponse(UUID hash) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT sealed FROM belay.kept_answers WHERE hash = ? AND sealed IS NOT NULL",
                RowCursor::readBytes,
                hash));
  }
}
