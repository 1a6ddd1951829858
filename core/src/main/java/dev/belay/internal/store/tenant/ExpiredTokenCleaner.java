package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import java.util.List;

/** Deletes expired tenant tokens and idempotency keys. */
public final class ExpiredTokenCleaner {
  private static final int DELETE_BATCH_SIZE = 1024;

  private final StoreContext store;

  ExpiredTokenCleaner(StoreContext store) {
    this.store = store;
  }

  /** Deletes one batch of expired tokens and responses. Returns whether more may remain. */
  public boolean deleteExpired() {
    long nowMillis = store.clock().millis();
    boolean hasMore = false;
    for (String table : List.of("belay.tenant_tokens", "belay.kept_answers")) {
      String selectExpired = "SELECT hash FROM " + table + " WHERE expires_at <= ? LIMIT ?";
      if (store
          .reader()
          .read(sql -> sql.queryFirst(selectExpired, RowCursor::readUuid, nowMillis, 1))
          .isPresent()) {
        store.commit(sql ->
            sql.update(
                "DELETE FROM "
                    + table
                    + " WHERE expires_at <= ? AND hash IN ("
                    + selectExpired
                    + ")",
                nowMillis,
                nowMillis,
                DELETE_BATCH_SIZE));
        hasMore = true;
      }
    }
    return hasMore;
  }
}
