package dev.belay.server.login;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.access.Role;
import dev.belay.internal.crypto.Secret;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.Principal;
import dev.belay.spi.ProxySetting;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ConsoleSessionsTest {
  private Instant now = Instant.now();
  private OidcConfig config = createConfig("https://login.test", "secret", Role.OPERATOR);
  private final TokenSigner signer = new TokenSigner(new Secret("token"), () -> now);
  private final ConsoleSessions sessions =
      new ConsoleSessions(signer, _ -> Optional.empty(), () -> config, () -> now);

  @Test
  void sessionExpiresAfterTwelveHours() {
    String session = sessions.encodeTokenSession(Principal.ADMIN);
    now = now.plus(ofHours(11));
    assertThat(sessions.decodeSession(session)).isPresent();
    now = now.plus(ofHours(1));
    assertThat(sessions.decodeSession(session)).isEmpty();
  }

  @Test
  void tokenForAnotherPurposeIsNoSession() {
    TokenSigner.Claims claims =
        signer.verifyClaims("session", sessions.encodeTokenSession(Principal.ADMIN)).orElseThrow();

    assertThat(sessions.decodeSession(signer.signClaims("other", Principal.ADMIN, claims)))
        .isEmpty();
  }

  @Test
  void userSessionSurvivesNewClientSecretButNotNewRolesOrIssuer() {
    Principal user = Principal.ofRole("user:名前; \"~.", "u1", Role.OPERATOR);
    String session = sessions.encodeUserSession(user, config);

    config = createConfig("https://login.test", "rotated", Role.OPERATOR);
    assertThat(sessions.decodeSession(session).orElseThrow().principal()).isEqualTo(user);
    config = createConfig("https://login.test", "secret", Role.VIEWER);
    assertThat(sessions.decodeSession(session)).isEmpty();
    config = createConfig("https://other.test", "secret", Role.OPERATOR);
    assertThat(sessions.decodeSession(session)).isEmpty();
    config = null;
    assertThat(sessions.decodeSession(session)).isEmpty();
  }

  private static OidcConfig createConfig(String issuer, String secret, Role role) {
    return new OidcConfig(
        issuer,
        "belay",
        new Secret(secret),
        Map.of("support", role),
        "groups",
        List.of(),
        ProxySetting.INHERITED);
  }
}
