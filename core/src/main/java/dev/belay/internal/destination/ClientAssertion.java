package dev.belay.internal.destination;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import dev.belay.internal.crypto.PemDocument;
import dev.belay.internal.crypto.Secret;
import java.security.PrivateKey;
import java.security.interfaces.RSAKey;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Signs the JWT with which a client authenticates to a token server, as RFC 7523 defines. */
public record ClientAssertion(Secret privateKeyPem, @Nullable String keyId, int lifetimeSeconds) {
  /** A longer key would let one tenant spend much processor time. */
  private static final int MAX_KEY_BITS = 4096;

  /**
   * Takes some milliseconds of processor time.
   *
   * @throws IllegalArgumentException if the key is unusable
   */
  public String signToken(String clientId, HttpUrl tokenUrl, Instant now) {
    PrivateKey key = new PemDocument("the key", privateKeyPem.reveal()).parseRsaPrivateKey();
    if (((RSAKey) key).getModulus().bitLength() > MAX_KEY_BITS) {
      throw new IllegalArgumentException("the key has over " + MAX_KEY_BITS + " bits.");
    }
    var token =
        new JWSObject(
            new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(keyId).build(),
            new Payload(
                Map.<String, Object>of(
                    "iss",
                    clientId,
                    "sub",
                    clientId,
                    "aud",
                    tokenUrl.formatWithoutCredentials(),
                    "jti",
                    UUID.randomUUID().toString(),
                    "iat",
                    now.getEpochSecond(),
                    "exp",
                    now.getEpochSecond() + lifetimeSeconds)));
    try {
      token.sign(new RSASSASigner(key));
    } catch (JOSEException exception) {
      throw new IllegalArgumentException("the key cannot sign.", exception);
    }
    return token.serialize();
  }
}
