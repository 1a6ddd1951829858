package dev.belay.internal.provider.signature;

import dev.belay.model.ExternallyNamed;
import org.jspecify.annotations.Nullable;

/** The algorithm that authenticates a request. */
public enum SignatureAlgorithm implements ExternallyNamed {
  HMAC_SHA256("hmac-sha256", "HmacSHA256", null),
  HMAC_SHA1("hmac-sha1", "HmacSHA1", null),
  HMAC_SHA512("hmac-sha512", "HmacSHA512", null),
  ED25519("ed25519", "Ed25519", "Ed25519"),
  ECDSA_SHA256("ecdsa-sha256", "SHA256withECDSA", "EC"),
  RSA_SHA256("rsa-sha256", "SHA256withRSA", "RSA"),
  RSA_SHA1("rsa-sha1", "SHA1withRSA", "RSA"),
  /** The secret itself is sent, and nothing is signed. */
  TOKEN("token", "", null),
  /** A JWT that holds the event or the digest of the body. */
  JWT("jwt", "", null),
  /** A JWT that authenticates only the sender. Like a token, it is a credential. */
  BEARER_JWT("bearer-jwt", "", null),
  NONE("none", "", null);

  private final String externalName;
  final String jcaName;
  final @Nullable String keyAlgorithm;

  SignatureAlgorithm(String externalName, String jcaName, @Nullable String keyAlgorithm) {
    this.externalName = externalName;
    this.jcaName = jcaName;
    this.keyAlgorithm = keyAlgorithm;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  /** Returns the name in the Java Cryptography Architecture, or an empty string. */
  public String getJcaName() {
    return jcaName;
  }

  public boolean isAsymmetric() {
    return keyAlgorithm != null;
  }

  public boolean hasSignature() {
    return !jcaName.isEmpty() || this == JWT;
  }

  public boolean isHmac() {
    return !jcaName.isEmpty() && !isAsymmetric();
  }

  public boolean isJwt() {
    return this == JWT || this == BEARER_JWT;
  }

  /** Returns whether the value in the request would also authenticate any other request. */
  public boolean isCredential() {
    return this == TOKEN || this == BEARER_JWT;
  }

  /**
   * Creates the key that verifies this algorithm.
   *
   * @throws IllegalArgumentException if {@code bytes} are not a valid key for it
   */
  public VerificationKey createKey(byte[] bytes) {
    if (isAsymmetric()) {
      return PublicVerificationKey.decode(this, bytes);
    }
    return isHmac() ? new HmacKey(jcaName, bytes) : new TokenKey(bytes);
  }
}
