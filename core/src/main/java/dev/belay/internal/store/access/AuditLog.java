package dev.belay.internal.store.access;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditEntry;
import dev.belay.internal.access.AuditFilter;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.IdCursor;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import java.sql.SQLException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Records reads in the audit log, and searches it. Changes are recorded by {@link
 * StoreContext#submitAudited}.
 */
public final class AuditLog {
  private static final int DELETE_BATCH_SIZE = 500;

  private final StoreContext store;

  public AuditLog(StoreContext store) {
    this.store = store;
  }

  /**
   * Records something that the current actor does without changing the database. If the database
   * rejects the write, the entry goes only to the log stream, so that an operator can still take a
   * backup from a full disk. The future never fails.
   */
  public CompletableFuture<Boolean> recordRead(
      AuditAction action, String target, @Nullable String detail) {
    Actor actor = Actor.getCurrent();
    return store
        .submitAudited((_, audit) -> {
          audit.record(action, target, detail);
          return true;
        })
        .exceptionally(_ -> {
          AuditTrail.logEntry(actor, action, target, detail);
          return false;
        });
  }

  /** Lists the entries that match {@code filter}, newest first. Blocks. */
  public Page<AuditEntry> search(AuditFilter filter, PageRequest pageRequest) {
    QueryBuilder query =
        new QueryBuilder(
                "SELECT id, at, actor, actor_id, action, target, detail, peer FROM belay.audit_log")
            .where("id <= ?", IdCursor.parseMaxId(pageRequest))
            .where("at >= ?", filter.since())
            .where("at < ?", filter.until());
    addSubstringCondition(query, "actor || ' ' || coalesce(actor_id, '')", filter.actor());
    addSubstringCondition(query, "action", filter.action());
    addSubstringCondition(query, "target", filter.target());
    query.orderByAndLimit("id DESC", pageRequest);
    return IdCursor.toPage(
        store.reader().read(sql -> query.queryList(sql, AuditLog::readEntry)),
        pageRequest,
        AuditEntry::id);
  }

  /**
   * Deletes one batch of the entries before {@code cutoff}. Returns whether more may remain.
   * Blocks.
   */
  public boolean deleteEntriesBefore(Instant cutoff) {
    String selectIds = "SELECT id FROM belay.audit_log WHERE at < ? LIMIT " + DELETE_BATCH_SIZE;
    return store.reader().read(sql -> sql.queryLong(selectIds, cutoff)) > 0
        && store.commit(sql ->
            sql.update("DELETE FROM belay.audit_log WHERE id IN (" + selectIds + ")", cutoff))
            == DELETE_BATCH_SIZE;
  }

  private static void addSubstringCondition(
      QueryBuilder query, String column, @Nullable String text) {
    if (text != null) {
      query.where(
          "lower(" + column + ") LIKE lower(?) ESCAPE '!'",
          "%" + text.strip().replaceAll("[!%_]", "!$0") + "%");
    }
  }

  private static AuditEntry readEntry(RowCursor row) throws SQLException {
    return new AuditEntry(
        row.readLong(),
        row.readInstant(),
        row.readString(),
        row.readStringOrNull(),
        row.readString(),
        row.readString(),
        row.readStringOrNull(),
        row.readStringOrNull());
  }
}
