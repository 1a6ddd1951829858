package dev.belay.server.oidc;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.Sha256;
import java.net.URI;
import java.util.HexFormat;

/**
 * One run of the authorization code flow. The state, the nonce and the PKCE verifier are derived
 * from {@code seed}, which only the browser stores, so any node can complete the flow.
 */
public record SignInAttempt(Secret seed, URI redirectUri) {
  public String deriveState() {
    return deriveValue("oidc state");
  }

  String deriveNonce() {
    return deriveValue("oidc nonce");
  }

  String deriveCodeVerifier() {
    return deriveValue("oidc code verifier");
  }

  private String deriveValue(String label) {
    return HexFormat.of().formatHex(Sha256.hashStrings(label, seed.reveal()));
  }
}
