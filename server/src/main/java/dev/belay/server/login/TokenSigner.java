package dev.belay.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.Sha256;
import dev.belay.server.http.Principal;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Signs and verifies cookie values with keys that are derived from the admin token. A value is
 * therefore valid on every node and after a restart, and is invalidated by a token change.
 *
 * <p>The holder of a signature can test guesses of the admin token offline. Unless the holder
 * already knows that token, the key is therefore stretched with PBKDF2.
 */
final class TokenSigner {
  private static final int STRETCH_ITERATIONS = 100_000;
  private static final Pattern TOKEN_PATTERN =
      Pattern.compile("((\\d{1,12})\\.([\\w.-]+))\\.([0-9a-f]{64})");

  /** The content of a token. */
  record Claims(Instant expiry, List<String> fields) {}

  private final Secret adminToken;
  private final InstantSource clock;
  private final byte[] adminKey;
  private byte @Nullable [] stretchedKey;

  TokenSigner(Secret adminToken, InstantSource clock) {
    this.adminToken = adminToken;
    this.clock = clock;
    this.adminKey = Sha256.hashStrings(HashLabels.CONSOLE_SESSION, adminToken.reveal());
  }

  /** Returns a token for {@code holder}, which is valid only for the same {@code purpose}. */
  String signClaims(String purpose, Principal holder, Claims claims) {
    String payload = claims.expiry().getEpochSecond() + "." + CookieFields.encode(claims.fields());
    byte[] key = holder.equals(Principal.ADMIN) ? adminKey : loadStretchedKey();
    return payload + "." + HexFormat.of().formatHex(computeSignature(key, purpose, payload));
  }

  /** Returns empty if {@code token} is malformed, forged or expired. */
  Optional<Claims> verifyClaims(String purpose, String token) {
    Matcher matcher = TOKEN_PATTERN.matcher(token);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String payload = matcher.group(1);
    Instant expiry = Instant.ofEpochSecond(Long.parseLong(matcher.group(2)));
    byte[] signature = HexFormat.of().parseHex(matcher.group(4));
    boolean isValid =
        expiry.isAfter(clock.instant())
            && (MessageDigest.isEqual(signature, computeSignature(adminKey, purpose, payload))
                || MessageDigest.isEqual(
                    signature, computeSignature(loadStretchedKey(), purpose, payload)));
    return isValid
        ? Optional.of(new Claims(expiry, CookieFields.decode(matcher.group(3))))
        : Optional.empty();
  }

  private synchronized byte[] loadStretchedKey() {
    if (stretchedKey == null) {
      var keySpec =
          new PBEKeySpec(
              adminToken.reveal().toCharArray(),
              HashLabels.CONSOLE_SESSION.getBytes(UTF_8),
              STRETCH_ITERATIONS,
              256);
      try {
        stretchedKey =
            SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(keySpec)
                .getEncoded();
      } catch (GeneralSecurityException exception) {
        throw new IllegalStateException(exception);
      }
    }
    return stretchedKey;
  }

  private static byte[] computeSignature(byte[] key, String purpose, String payload) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal((purpose + ":" + payload).getBytes(UTF_8));
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }
}
