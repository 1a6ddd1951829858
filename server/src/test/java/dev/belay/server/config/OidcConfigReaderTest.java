package dev.belay.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.config.ConfigException;
import dev.belay.harness.TestConfig;
import dev.belay.internal.access.Role;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OidcConfigReaderTest {
  private static final String YAML =
      """
      admin:
        oidc:
          issuer: https://login.test/realm
          client-id: belay
          client-secret: hunter2
          scopes: email, groups
          roles: {/Support Team: Viewer, 0123: operator}
      """;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"/realm", "/realm/", "/realm/.well-known/openid-configuration"})
  void settingsAreNormalized(String issuerPath) {
    OidcConfig config = readConfig(YAML.replace("/realm", issuerPath)).oidc();

    assertThat(config.issuer()).isEqualTo("https://login.test/realm");
    assertThat(config.scopes()).containsExactly("email", "groups");
    assertThat(config.findRole(List.of("0123", "/Support Team"))).contains(Role.OPERATOR);
    assertThat(config.findRole(List.of("admin"))).isEmpty();
    assertThat(config.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "https://, http://, admin.oidc.issuer must start with https://",
    "https://, https://belay:hunter2@, admin.oidc.issuer must have no user",
    "operator, publisher, 'admin.oidc.roles.0123 must be viewer, operator or admin'",
    "client-secret:, client_secret:, admin.oidc.client-secret is missing",
    "hunter2, '[hunter2]', admin.oidc.client-secret must be a single value",
    "'secret: hunter2', 'secret:hunter2', belay.yaml:",
  })
  void errorNamesKeyButNotSecret(String text, String replacement, String expectedMessage) {
    assertThatThrownBy(() -> readConfig(YAML.replace(text, replacement)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(expectedMessage)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void clientCommandsNeedNoClientSecret() {
    Path file = TestConfig.writeConfig(directory, YAML.replace("hunter2", "${UNSET}"));

    assertThat(ServerConfigReader.readConnectionConfig(file, Map.of()).admin().listen().port())
        .isEqualTo(8081);
  }

  private ServerConfig readConfig(String yaml) {
    return ServerConfigReader.read(TestConfig.writeConfig(directory, yaml), Map.of());
  }
}
