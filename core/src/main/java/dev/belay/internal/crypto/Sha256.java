package dev.belay.internal.crypto;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;

/** Computes SHA-256 digests of bodies and deduplication keys. */
public final class Sha256 {
  private static final CryptoInstanceCache<MessageDigest> DIGESTS =
      new CryptoInstanceCache<>(Sha256::createDigest, digest -> (MessageDigest) digest.clone());

  private Sha256() {}

  public static byte[] hashBytes(byte[] bytes) {
    return DIGESTS.getInstance().digest(bytes);
  }

  /**
   * Hashes the length and the UTF-16 code units of each part, so different lists never produce the
   * same input.
   */
  public static byte[] hashStrings(String... parts) {
    MessageDigest digest = DIGESTS.getInstance();
    for (String part : parts) {
      ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + Character.BYTES * part.length());
      bytes.putInt(part.length()).asCharBuffer().put(part);
      digest.update(bytes.array());
    }
    return digest.digest();
  }

  /** Returns the 128-bit hash under which a token or an idempotency key is stored. */
  public static UUID hashToUuid(String... parts) {
    ByteBuffer digest = ByteBuffer.wrap(hashStrings(parts));
    return new UUID(digest.getLong(), digest.getLong());
  }

  /**
   * Returns a digest for incremental hashing. The caller must complete it before hashing anything
   * else.
   */
  public static MessageDigest getDigest() {
    return DIGESTS.getInstance();
  }

  private static MessageDigest createDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException exception) {
      throw new IllegalStateException(exception);
    }
  }
}
