package dev.belay.internal.signing;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Standard Webhooks Ed25519 private key. Its text encodes the seed followed by the public key, as
 * in Svix.
 */
final class Ed25519Key implements SigningKey {
  static final String PREFIX = "whsk_";
  private static final String ALGORITHM = "Ed25519";
  private static final int KEY_BYTES = 32;

  private final byte[] seed;

  private Ed25519Key(byte[] seed) {
    this.seed = seed;
  }

  static String formatKey(byte[] seed) {
    byte[] keyPairBytes =
        ByteBuffer.allocate(2 * KEY_BYTES).put(seed).put(derivePublicKey(seed)).array();
    return PREFIX + Base64.getEncoder().encodeToString(keyPairBytes);
  }

  static Optional<Ed25519Key> parse(String text) {
    return decodeKeyBytes(text).map(bytes -> new Ed25519Key(Arrays.copyOf(bytes, KEY_BYTES)));
  }

  static Optional<String> findValidationError(String text) {
    byte[] keyBytes = decodeKeyBytes(text).orElse(null);
    if (keyBytes == null) {
      return Optional.of("must be whsk_ followed by the base64 of 32 or 64 bytes.");
    }
    byte[] publicKeyBytes = Arrays.copyOfRange(keyBytes, KEY_BYTES, keyBytes.length);
    return publicKeyBytes.length == 0
            || Arrays.equals(publicKeyBytes, derivePublicKey(Arrays.copyOf(keyBytes, KEY_BYTES)))
        ? Optional.empty()
        : Optional.of("must contain an Ed25519 private key followed by the matching public key.");
  }

  private static Optional<byte[]> decodeKeyBytes(String text) {
    try {
      return Optional.of(Base64.getDecoder().decode(text.substring(PREFIX.length())))
          .filter(bytes -> bytes.length == KEY_BYTES || bytes.length == 2 * KEY_BYTES);
    } catch (IllegalArgumentException exception) {
      return Optional.empty();
    }
  }

  @Override
  public Kind getKind() {
    return Kind.ED25519;
  }

  @Override
  public String formatVerificationKey() {
    return "whpk_" + Base64.getEncoder().encodeToString(derivePublicKey(seed));
  }

  @Override
  public String sign(String id, long epochSecond, byte[] body) {
    try {
      Signature signature = Signature.getInstance(ALGORITHM);
      signature.initSign(
          KeyFactory.getInstance(ALGORITHM)
              .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, seed)));
      signature.update(HmacSigningKey.createSignedContentPrefix(id, epochSecond));
      signature.update(body);
      return "v1a," + Base64.getEncoder().encodeToString(signature.sign());
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  /**
   * The JDK derives a public key only while generating a key pair, so {@code seed} is supplied as
   * the generator's random bytes.
   */
  private static byte[] derivePublicKey(byte[] seed) {
    try {
      var generator = KeyPairGenerator.getInstance(ALGORITHM);
      generator.initialize(
          NamedParameterSpec.ED25519,
          new SecureRandom() {
            @Override
            public void nextBytes(byte[] bytes) {
              System.arraycopy(seed, 0, bytes, 0, KEY_BYTES);
            }
          });
      byte[] encoded = generator.generateKeyPair().getPublic().getEncoded();
      return Arrays.copyOfRange(encoded, encoded.length - KEY_BYTES, encoded.length);
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ed25519Key key && MessageDigest.isEqual(seed, key.seed);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(seed);
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
