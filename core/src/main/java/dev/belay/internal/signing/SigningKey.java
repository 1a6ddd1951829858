package dev.belay.internal.signing;

import dev.belay.internal.crypto.RandomBytes;
import dev.belay.model.ExternallyNamed;
import java.util.Optional;

/** A Standard Webhooks key: an HMAC secret or an Ed25519 private key. */
public sealed interface SigningKey permits HmacSigningKey, Ed25519Key {
  enum Kind implements ExternallyNamed {
    HMAC("hmac"),
    ED25519("ed25519");

    private final String externalName;

    Kind(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /** Returns the text of a new random key: {@code whsec_} or {@code whsk_}, followed by base64. */
  static String generateKeyText(Kind kind) {
    byte[] randomBytes = RandomBytes.generate(32);
    return kind == Kind.HMAC
        ? HmacSigningKey.formatKey(randomBytes)
        : Ed25519Key.formatKey(randomBytes);
  }

  /**
   * Parses {@code text}, or returns empty if it cannot be decoded. Skips the expensive checks, so
   * that it can run on every endpoint lookup. Validate user input with {@link #findValidationError}
   * first.
   */
  static Optional<SigningKey> parse(String text) {
    return text.startsWith(Ed25519Key.PREFIX)
        ? Ed25519Key.parse(text).map(key -> key)
        : HmacSigningKey.parse(text).map(key -> key);
  }

  /**
   * Returns why {@code text} is not a valid key, as a phrase that follows "the secret". The phrase
   * never quotes {@code text}.
   */
  static Optional<String> findValidationError(String text) {
    return text.startsWith(Ed25519Key.PREFIX)
        ? Ed25519Key.findValidationError(text)
        : HmacSigningKey.findValidationError(text);
  }

  Kind getKind();

  /**
   * Returns the key that a receiver verifies with: the {@code whsec_} secret or the {@code whpk_}
   * public key.
   */
  String formatVerificationKey();

  /** Returns one entry of a {@code webhook-signature} header. */
  String sign(String id, long epochSecond, byte[] body);
}
