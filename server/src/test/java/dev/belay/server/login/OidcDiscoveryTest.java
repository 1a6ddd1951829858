package dev.belay.server.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.crypto.Secret;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.Parameters;
import dev.belay.server.oidc.OidcClient;
import dev.belay.server.oidc.OidcException;
import dev.belay.server.oidc.SignInAttempt;
import dev.belay.spi.ProxySetting;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OidcDiscoveryTest {
  @AutoClose private final FakeOidcProvider provider;

  OidcDiscoveryTest() throws IOException {
    provider = new FakeOidcProvider();
  }

  @Test
  void groupsScopeIsRequestedIfSupportedUnlessScopesAreSet() {
    provider.metadataOverrides.put("scopes_supported", List.of("openid", "groups"));

    assertThat(requestScopes(provider.getUrl())).isEqualTo("openid profile email groups");
    assertThat(requestScopes(provider.getUrl(), "email")).isEqualTo("openid email");
  }

  @ParameterizedTest
  @CsvSource({
    "issuer, https://login.test/{tenantid}/v2.0, the provider's issuer is https://login.test/{tenantid}",
    "authorization_endpoint, javascript:alert(1), authorization_endpoint is javascript",
    "token_endpoint, http://login.test/token, must be an https:// URL",
    "subject_types_supported, 1, is not an OpenID Connect discovery document",
  })
  void invalidMetadataIsRejected(String key, String value, String expectedMessage) {
    provider.metadataOverrides.put(key, value);
    assertDiscoveryFails(provider.getUrl(), expectedMessage);
  }

  @Test
  void unusableProviderIsReportedWithCause() {
    assertDiscoveryFails(provider.getUrl() + "/realm", "status 404. Check admin.oidc.issuer");
    provider.metadataOverrides.put("padding", "x".repeat(1 << 20));
    assertDiscoveryFails(provider.getUrl(), "over the limit of 1 MB");
    provider.close();
    assertDiscoveryFails(provider.getUrl(), "ConnectException");
  }

  private static void assertDiscoveryFails(String issuer, String expectedMessage) {
    assertThatThrownBy(() -> requestScopes(issuer))
        .isInstanceOf(OidcException.class)
        .hasMessageContaining(expectedMessage);
  }

  private static String requestScopes(String issuer, String... scopes) {
    var config =
        new OidcConfig(
            issuer,
            "belay",
            new Secret("s"),
            Map.of(),
            "g",
            List.of(scopes),
            ProxySetting.INHERITED);
    var attempt = new SignInAttempt(new Secret("seed"), URI.create("https://belay.test/callback"));
    URI uri = new OidcClient(config, () -> null).createAuthorizationUri(attempt);
    return Parameters.decode(uri.getRawQuery()).getFirst("scope");
  }
}
