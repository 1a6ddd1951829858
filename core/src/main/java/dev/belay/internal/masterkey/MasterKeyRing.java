package dev.belay.internal.masterkey;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.masterkey.EncryptedColumn.Cell;
import dev.belay.internal.store.masterkey.MasterKeyProofRepository;
import dev.belay.model.OperationException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A node's verified master keys. Any of them decrypts, but the database chooses the one that
 * encrypts, so a node that has a new key does not use it before the other nodes have it too.
 * Thread-safe, and never blocks on a lock.
 */
public final class MasterKeyRing {
  private static final String PROOF_ASSOCIATED_DATA = "proof";

  private final MasterKeyProofRepository proofRepository;
  private volatile List<EncryptionKey> keys = List.of();

  /** Also has the keys before the last change, for a value that was read just before it. */
  private volatile List<EncryptionKey> decryptionKeys = List.of();

  MasterKeyRing(MasterKeyProofRepository proofRepository) {
    this.proofRepository = proofRepository;
  }

  /** Returns empty if {@code ciphertext} is damaged, or belongs to another key or cell. */
  public Optional<byte[]> decrypt(Cell cell, byte[] ciphertext) {
    String associatedData = cell.formatAssociatedData();
    return decryptionKeys.stream()
        .flatMap(key -> key.decrypt(associatedData, ciphertext).stream())
        .findFirst();
  }

  /** The result throws {@link OperationException} if this node lacks the active key. */
  public DeferredCiphertext deferEncryption(Cell cell, byte[] plaintext) {
    return sql ->
        tryEncrypt(sql, cell, plaintext).orElseThrow(MasterKeyRing::createWrongKeyException);
  }

  /**
   * Encrypts a value that the transaction of {@code sql} stores. Returns empty if this node lacks
   * the active key.
   */
  public Optional<byte[]> tryEncrypt(SqlConnection sql, Cell cell, byte[] plaintext)
      throws SQLException {
    byte[] proof = proofRepository.lockActiveProof(sql);
    return findKeyOfProof(keys, proof)
        .map(key -> key.encrypt(cell.formatAssociatedData(), plaintext));
  }

  /** Returns the keys, newest first. */
  List<EncryptionKey> getKeys() {
    return keys;
  }

  void setKeys(List<EncryptionKey> newKeys) {
    if (!newKeys.equals(keys)) {
      decryptionKeys = Stream.concat(newKeys.stream(), keys.stream()).distinct().toList();
      keys = newKeys;
    }
  }

  static byte[] createProof(EncryptionKey key) {
    return key.encrypt(PROOF_ASSOCIATED_DATA, new byte[0]);
  }

  static Optional<EncryptionKey> findKeyOfProof(List<EncryptionKey> keys, byte[] proof) {
    return keys.stream()
        .filter(key -> key.decrypt(PROOF_ASSOCIATED_DATA, proof).isPresent())
        .findFirst();
  }

  /** The message omits the key file's path, because the portal shows it to tenants. */
  static OperationException createWrongKeyException() {
    return new OperationException(
        OperationException.Kind.MASTER_KEY_UNAVAILABLE,
        "Stored secrets are unavailable, because the server's master-key is missing or wrong. Its operator must restore the original key.");
  }
}
