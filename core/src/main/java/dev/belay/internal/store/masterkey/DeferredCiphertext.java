package dev.belay.internal.store.masterkey;

import dev.belay.internal.store.jdbc.SqlConnection;
import java.sql.SQLException;

/**
 * A value that is encrypted inside the transaction that stores it. Only that transaction can tell
 * which master key is active, because a rotation may start on another node at any time.
 */
public interface DeferredCiphertext {
  /** Returns the ciphertext, which must be stored in the transaction of {@code sql}. */
  byte[] encrypt(SqlConnection sql) throws SQLException;
}
