package dev.belay.internal.signing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.CryptoInstanceCache;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** A Standard Webhooks HMAC key. */
public final class HmacSigningKey implements SigningKey {
  private static final String PREFIX = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_KEY_BYTES = 24;

  /** The specification's maximum is 64, but Svix has issued secrets of up to 75 bytes. */
  private static final int MAX_KEY_BYTES = 75;

  private static final CryptoInstanceCache<Mac> MAC_CACHE =
      new CryptoInstanceCache<>(HmacSigningKey::createMac, mac -> (Mac) mac.clone());

  private final SecretKeySpec key;

  private HmacSigningKey(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  /**
   * Parses base64 with an optional {@code whsec_} prefix, as the reference libraries do. Returns
   * empty if the key is empty or not base64.
   */
  public static Optional<HmacSigningKey> parse(String text) {
    String encoded = text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : text;
    try {
      return Optional.of(new HmacSigningKey(Base64.getDecoder().decode(encoded)));
    } catch (IllegalArgumentException exception) {
      return Optional.empty();
    }
  }

  static String formatKey(byte[] key) {
    return PREFIX + Base64.getEncoder().encodeToString(key);
  }

  static Optional<String> findValidationError(String text) {
    int keyLength = parse(text).map(hmacKey -> hmacKey.key.getEncoded().length).orElse(0);
    return keyLength >= MIN_KEY_BYTES && keyLength <= MAX_KEY_BYTES
        ? Optional.empty()
        : Optional.of(
            "must be whsec_ and then the base64 of %d to %d bytes."
                .formatted(MIN_KEY_BYTES, MAX_KEY_BYTES));
  }

  /** Returns the bytes that precede the body in the signed content. */
  static byte[] createSignedContentPrefix(String id, long epochSecond) {
    return (id + '.' + epochSecond + '.').getBytes(UTF_8);
  }

  @Override
  public Kind getKind() {
    return Kind.HMAC;
  }

  @Override
  public String formatVerificationKey() {
    return formatKey(key.getEncoded());
  }

  @Override
  public String sign(String id, long epochSecond, byte[] body) {
    try {
      Mac mac = MAC_CACHE.getInstance();
      mac.init(key);
      mac.update(createSignedContentPrefix(id, epochSecond));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  private static Mac createMac() {
    try {
      return Mac.getInstance(ALGORITHM);
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HmacSigningKey hmacKey && key.equals(hmacKey.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
