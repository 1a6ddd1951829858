package dev.belay.internal.store.masterkey;

import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import java.sql.SQLException;
import java.util.List;

/**
 * Stores one proof, a ciphertext that verifies a key, for each master key that stored values may be
 * encrypted with. Row 1 belongs to the active key, which encrypts every new value. Other rows exist
 * only during a rotation. Every method blocks.
 */
public final class MasterKeyProofRepository {
  private static final String SELECT_PROOFS =
      "SELECT sealed FROM belay.master_key_proof ORDER BY id";

  private final StoreContext store;

  public MasterKeyProofRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns the proofs, the active key's first. It is empty until a key is first used. */
  public List<byte[]> listProofs() {
    return store.reader().read(sql -> sql.queryList(SELECT_PROOFS, RowCursor::readBytes));
  }

  /** Stores {@code proof} unless a proof exists, and returns the stored proofs. */
  public List<byte[]> insertProofIfAbsent(byte[] proof) {
    return store.commit(sql -> {
      sql.update(
          "INSERT INTO belay.master_key_proof (id, sealed) VALUES (1, ?) ON CONFLICT DO NOTHING",
          proof);
      return sql.queryList(SELECT_PROOFS, RowCursor::readBytes);
    });
  }

  /**
   * Returns the proof of the active key, and keeps that key active until the transaction of {@code
   * sql} ends. A rotation therefore sees every value that is encrypted with the previous key.
   */
  public byte[] lockActiveProof(SqlConnection sql) throws SQLException {
    return sql.queryFirst(
            "SELECT sealed FROM belay.master_key_proof WHERE id = 1"
                + (isDatabaseShared() ? " FOR SHARE" : ""),
            RowCursor::readBytes)
        .orElseThrow();
  }

  /** Returns whether another process can change the proofs. Does not block. */
  public boolean isDatabaseShared() {
    return store.database().isShared();
  }

  /** Returns false, and changes nothing, unless the active key's proof is {@code expectedProof}. */
  static boolean replaceActiveProof(SqlConnection sql, byte[] expectedProof, byte[] newProof)
      throws SQLException {
    return sql.update(
            "UPDATE belay.master_key_proof SET sealed = ? WHERE id = 1 AND sealed = ?",
            newProof,
            expectedProof)
        == 1;
  }

  static void replaceInactiveProofs(SqlConnection sql, List<byte[]> proofs) throws SQLException {
    sql.update("DELETE FROM belay.master_key_proof WHERE id > 1");
    for (int index = 0; index < proofs.size(); index++) {
      sql.update(
          "INSERT INTO belay.master_key_proof (id, sealed) VALUES (?, ?)",
          index + 2,
          proofs.get(index));
    }
  }
}
