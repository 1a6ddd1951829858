package dev.belay.internal.store.definition;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.delivery.KeyQueueBatch;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.reconcile.ReconciliationRepository;
import dev.belay.model.ExternallyNamed;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stores the managed definitions. Every change takes the next revision, so a node that knows one
 * revision reads only the later rows. Every method blocks.
 */
public final class DefinitionRepository {
  /** {@code ciphertext} is null if the definition was deleted. */
  public record Row(
      String kind, String name, long revision, Instant updatedAt, byte @Nullable [] ciphertext) {}

  private static final String SOURCE_KIND = "source";

  private static final String SELECT_ROWS =
      "SELECT kind, name, revision, updated_at, sealed FROM belay.definitions ";

  private final StoreContext store;

  public DefinitionRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns up to {@code limit} rows that changed after {@code revision}, oldest first. */
  public List<Row> listChangesAfter(long revision, int limit) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                SELECT_ROWS + "WHERE revision > ? ORDER BY revision LIMIT ?",
                DefinitionRepository::readRow,
                revision,
                limit));
  }

  /** Returns empty if the definition does not exist or was deleted. */
  public Optional<Row> findRow(String kind, String name) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                SELECT_ROWS + "WHERE kind = ? AND name = ? AND sealed IS NOT NULL",
                DefinitionRepository::readRow,
                kind,
                name));
  }

  /**
   * Stores or deletes a definition as the revision after {@code expectedRevision}. Returns empty,
   * and changes nothing, if {@code expectedRevision} is no longer the latest.
   */
  public Optional<Row> tryWrite(
      long expectedRevision,
      String kind,
      String name,
      @Nullable DeferredCiphertext settings,
      @Nullable String auditDetail) {
    return store.commitAudited((sql, audit) -> {
      byte[] ciphertext = settings == null ? null : settings.encrypt(sql);
      var row =
          new Row(
              kind,
              name,
              expectedRevision + 1,
              Instant.ofEpochMilli(store.clock().millis()),
              ciphertext);
      if (sql.update(
              "UPDATE belay.definition_revision SET revision = ? WHERE revision = ?",
              row.revision(),
              expectedRevision)
          == 0) {
        return Optional.empty();
      }
      boolean exists =
          sql.queryLong(
                  "SELECT count(sealed) FROM belay.definitions WHERE kind = ? AND name = ?",
                  kind,
                  name)
              > 0;
      String verb = ciphertext == null ? ".delete" : exists ? ".update" : ".create";
      audit.record(
          ExternallyNamed.findConstant(AuditAction.class, kind + verb).orElseThrow(),
          kind + ":" + name,
          auditDetail);
      sql.update(
          """
          INSERT INTO belay.definitions (kind, name, revision, updated_at, sealed) VALUES (?, ?, ?, ?, ?)
          ON CONFLICT (kind, name) DO UPDATE
          SET revision = excluded.revision, updated_at = excluded.updated_at, sealed = excluded.sealed
          """,
          kind,
          name,
          row.revision(),
          row.updatedAt().toEpochMilli(),
          ciphertext);
      if (ciphertext == null && kind.equals(SOURCE_KIND)) {
        // A later source with this name must not recover the events from before its creation.
        ReconciliationRepository.deleteState(sql, name, row.updatedAt().toEpochMilli());
      }
      return Optional.of(row);
    });
  }

  /** Counts the pending, held and dead deliveries of all partitions of {@code destinationName}. */
  public long countOpenDeliveries(String destinationName) {
    return store
        .reader()
        .read(sql ->
            sql.queryLong(
                "SELECT count(*) FROM belay.open_deliveries d WHERE "
                    + KeyQueueBatch.DESTINATION_EXPRESSION
                    + " = ?",
                destinationName));
  }

  private static Row readRow(RowCursor row) throws SQLException {
    return new Row(
        row.readString(),
        row.readString(),
        row.readLong(),
        row.readInstant(),
        row.readBytesOrNull());
  }
}
