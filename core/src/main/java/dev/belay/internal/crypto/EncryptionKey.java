package dev.belay.internal.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts secrets with AES-256-GCM. A ciphertext is bound to associated data that identifies its
 * row, so it cannot be moved to another row.
 */
public final class EncryptionKey {
  private static final int KEY_BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final int ID_BYTES = 8;

  /** How much longer a ciphertext is than its plaintext. */
  public static final int OVERHEAD_BYTES = NONCE_BYTES + TAG_BITS / Byte.SIZE;

  private final SecretKeySpec key;

  private EncryptionKey(byte[] keyBytes) {
    this.key = new SecretKeySpec(keyBytes, "AES");
  }

  /**
   * Parses a base64 key. Throws {@link IllegalArgumentException} unless {@code base64Key} encodes
   * {@code KEY_BYTES} bytes.
   */
  public static EncryptionKey parse(Secret base64Key) {
    byte[] keyBytes = Base64.getDecoder().decode(base64Key.reveal());
    if (keyBytes.length != KEY_BYTES) {
      throw new IllegalArgumentException(
          "base64Key has %d bytes instead of %d".formatted(keyBytes.length, KEY_BYTES));
    }
    return new EncryptionKey(keyBytes);
  }

  /** Derives a key from {@code parts}, the first of which is one of {@link HashLabels}. */
  public static EncryptionKey derive(String... parts) {
    return new EncryptionKey(Sha256.hashStrings(parts));
  }

  public static Secret generateKey() {
    return new Secret(Base64.getEncoder().encodeToString(RandomBytes.generate(KEY_BYTES)));
  }

  /** Returns the key in the form that {@link #parse} reads. */
  public Secret toSecret() {
    return new Secret(Base64.getEncoder().encodeToString(key.getEncoded()));
  }

  /** Returns a hash that identifies this key between nodes, and does not reveal it. */
  public String computeId() {
    return HexFormat.of()
        .formatHex(Sha256.hashStrings(HashLabels.MASTER_KEY_ID, toSecret().reveal()), 0, ID_BYTES);
  }

  public byte[] encrypt(String associatedData, byte[] plaintext) {
    byte[] nonce = RandomBytes.generate(NONCE_BYTES);
    try {
      byte[] ciphertext =
          createCipher(Cipher.ENCRYPT_MODE, nonce, associatedData).doFinal(plaintext);
      return ByteBuffer.allocate(NONCE_BYTES + ciphertext.length)
          .put(nonce)
          .put(ciphertext)
          .array();
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  /**
   * Returns empty if {@code ciphertext} was encrypted with another key or other {@code
   * associatedData}.
   */
  public Optional<byte[]> decrypt(String associatedData, byte[] ciphertext) {
    if (ciphertext.length < OVERHEAD_BYTES) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          createCipher(Cipher.DECRYPT_MODE, ciphertext, associatedData)
              .doFinal(ciphertext, NONCE_BYTES, ciphertext.length - NONCE_BYTES));
    } catch (AEADBadTagException badTagException) {
      return Optional.empty();
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncryptionKey that && key.equals(that.key);
  }

  @Override
  public int hashCode() {
    return computeId().hashCode();
  }

  private Cipher createCipher(int mode, byte[] noncePrefixedBytes, String associatedData)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, noncePrefixedBytes, 0, NONCE_BYTES));
    cipher.updateAAD(associatedData.getBytes(UTF_8));
    return cipher;
  }
}
