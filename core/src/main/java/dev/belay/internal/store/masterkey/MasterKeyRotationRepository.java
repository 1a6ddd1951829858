package dev.belay.internal.store.masterkey;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.operations.MasterKeyRotation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores the latest rotation of the master key. A batch commits together with the rotation's
 * cursor, so any node can continue after a crash. Every method blocks.
 */
public final class MasterKeyRotationRepository {
  private static final String SELECT_STATE =
      """
      SELECT revision, cursor_table, cursor_key, key_id, previous_key_id, started_at, finished_at,
        total_count, checked_count, reencrypted_count, unreadable_count
      FROM belay.master_key_rotation
      """;

  /**
   * A rotation and its cursor.
   *
   * @param revision changes with each commit, so that no two nodes commit the same step
   * @param lastKey the primary key of the last checked row of {@code column}, or empty if none is
   */
  public record State(
      long revision, EncryptedColumn column, List<String> lastKey, MasterKeyRotation rotation) {}

  public record StoredValue(EncryptedColumn.Cell cell, byte[] ciphertext) {}

  public record Replacement(StoredValue oldValue, byte[] ciphertext) {}

  /**
   * The change of the active key with which a rotation starts.
   *
   * @param inactiveProofs the proofs of the other keys that stored values may be encrypted with
   */
  public record KeyChange(
      String keyId,
      byte[] proof,
      String previousKeyId,
      byte[] previousProof,
      List<byte[]> inactiveProofs) {}

  private final StoreContext store;

  public MasterKeyRotationRepository(StoreContext store) {
    this.store = store;
  }

  public Optional<State> findState() {
    return store.reader().read(MasterKeyRotationRepository::findState);
  }

  /** Counts the running nodes that have a master key, and whose first is not {@code keyId}. */
  public long countNodesWithOtherKey(String keyId) {
    return store.database().isShared()
        ? store
            .reader()
            .read(sql ->
                sql.queryLong(
                    "SELECT count(*) FROM belay.nodes WHERE expires_at > now() AND master_key_id <> ?",
                    keyId))
        : 0;
  }

  /** Starts a rotation, unless another has started since {@code change} was prepared. */
  public void tryStart(KeyChange change) {
    long totalCount = store.reader().read(MasterKeyRotationRepository::countValues);
    store.commitAudited((sql, audit) -> {
      if (!MasterKeyProofRepository.replaceActiveProof(
          sql, change.previousProof(), change.proof())) {
        return false;
      }
      sql.update(
          """
          INSERT INTO belay.master_key_rotation AS r (id, revision, cursor_table, cursor_key, key_id,
            previous_key_id, started_at, total_count, checked_count, reencrypted_count, unreadable_count)
          VALUES (1, 1, ?, '[]', ?, ?, ?, ?, 0, 0, 0)
          ON CONFLICT (id) DO UPDATE SET revision = r.revision + 1, cursor_table = excluded.cursor_table,
            cursor_key = '[]', key_id = excluded.key_id, previous_key_id = excluded.previous_key_id,
            started_at = excluded.started_at, finished_at = NULL, total_count = excluded.total_count,
            checked_count = 0, reencrypted_count = 0, unreadable_count = 0
          """,
          List.of(EncryptedColumn.values()).getFirst(),
          change.keyId(),
          change.previousKeyId(),
          store.clock().millis(),
          totalCount);
      MasterKeyProofRepository.replaceInactiveProofs(sql, change.inactiveProofs());
      audit.record(
          AuditAction.MASTER_KEY_ROTATE,
          change.keyId(),
          "started: previous_key_id=" + change.previousKeyId());
      return true;
    });
  }

  /** Returns the values after the cursor, or an empty list at the end of its column. */
  public List<StoredValue> listNextBatch(State state) {
    return store
        .reader()
        .read(sql -> new EncryptedTable(state.column()).listValuesAfter(sql, state.lastKey()));
  }

  /**
   * Stores {@code replacements}, and moves the cursor past {@code batch}. Returns false, and
   * changes nothing, if {@code state} is no longer the latest.
   */
  public boolean tryCommitBatch(
      State state, List<StoredValue> batch, List<Replacement> replacements, int unreadableCount) {
    return store.commit(sql -> {
      if (!tryMoveCursor(sql, state, batch.getLast().cell())) {
        return false;
      }
      sql.update(
          """
          UPDATE belay.master_key_rotation SET checked_count = checked_count + ?,
            reencrypted_count = reencrypted_count + ?, unreadable_count = unreadable_count + ?
          """,
          batch.size(),
          new EncryptedTable(state.column()).replaceValues(sql, replacements),
          unreadableCount);
      return true;
    });
  }

  /** Moves the cursor to the start of {@code column}, if {@code state} is still the latest. */
  public boolean tryStartColumn(State state, EncryptedColumn column) {
    return store.commit(sql -> tryMoveCursor(sql, state, column.toCell()));
  }

  /** Records that only the active key is needed, if {@code state} is still the latest. */
  public boolean tryFinish(State state) {
    return store.commitAudited((sql, audit) -> {
      if (sql.update(
              """
              UPDATE belay.master_key_rotation SET revision = revision + 1, cursor_key = '[]', finished_at = ?
              WHERE revision = ?
              """,
              store.clock().millis(),
              state.revision())
          == 0) {
        return false;
      }
      MasterKeyProofRepository.replaceInactiveProofs(sql, List.of());
      MasterKeyRotation rotation = state.rotation();
      audit.record(
          AuditAction.MASTER_KEY_ROTATE,
          rotation.keyId(),
          "finished: reencrypted_count=%d unreadable_count=%d"
              .formatted(rotation.reencryptedCount(), rotation.unreadableCount()));
      return true;
    });
  }

  private static boolean tryMoveCursor(SqlConnection sql, State state, EncryptedColumn.Cell cursor)
      throws SQLException {
    return sql.update(
            """
            UPDATE belay.master_key_rotation SET revision = revision + 1, cursor_table = ?, cursor_key = ?
            WHERE revision = ?
            """,
            cursor.column(),
            JsonMapper.shared().writeValueAsString(cursor.primaryKey()),
            state.revision())
        == 1;
  }

  private static long countValues(SqlConnection sql) throws SQLException {
    long count = 0;
    for (EncryptedColumn column : EncryptedColumn.values()) {
      count += new EncryptedTable(column).countValues(sql);
    }
    return count;
  }

  private static Optional<State> findState(SqlConnection sql) throws SQLException {
    return sql.queryFirst(SELECT_STATE, MasterKeyRotationRepository::readState);
  }

  private static State readState(RowCursor row) throws SQLException {
    return new State(
        row.readLong(),
        row.readConstant(EncryptedColumn.class),
        List.of(JsonMapper.shared().readValue(row.readString(), String[].class)),
        new MasterKeyRotation(
            row.readString(),
            row.readString(),
            row.readInstant(),
            row.readInstantOrNull(),
            row.readLong(),
            row.readLong(),
            row.readLong(),
            row.readLong()));
  }
}
