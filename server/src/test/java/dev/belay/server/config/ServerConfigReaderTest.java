package dev.belay.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belay.config.ConfigException;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerConfigReaderTest {
  @TempDir Path directory;

  private Path writeConfigFile(String yaml) throws IOException {
    return Files.writeString(directory.resolve("belay.yaml"), yaml);
  }

  private ServerConfig readConfig(String yaml) throws IOException {
    return ServerConfigReader.read(writeConfigFile(yaml), Map.of("TOKEN", "hunter2-admin-token"));
  }

  private List<String> collectErrors(String yaml) {
    return catchThrowableOfType(ConfigException.class, () -> readConfig(yaml)).getErrors();
  }

  @Test
  void listenUrlVariableFollowsRunningListener() throws IOException {
    String yaml = "listen: %s\ndestinations: {self: {url: '${BELAY_LISTEN_URL}/healthz'}}";
    ServerConfig config = readConfig(yaml.formatted("9090"));
    assertThat(config.engine().destinations().toString()).contains("http://127.0.0.1:9090/healthz");

    Path changedFile = writeConfigFile(yaml.formatted("9091"));
    assertThat(ServerConfigReader.reload(changedFile, Map.of(), config).engine().destinations())
        .isEqualTo(config.engine().destinations());
    assertThat(collectErrors(yaml.formatted("0")).getLast()).contains("Set listen to a fixed port");
  }

  @Test
  void listenersHaveDefaults() throws IOException {
    ServerConfig config = readConfig("retention: 1d");

    assertThat(config.listen()).isEqualTo(new ListenAddress("0.0.0.0", 8080));
    assertThat(config.tls()).isNull();
    assertThat(config.admin())
        .isEqualTo(new AdminConfig(new ListenAddress("127.0.0.1", 8081), null, null, null));
  }

  @Test
  void settingsAreParsedAndToStringOmitsSecrets() throws IOException {
    ServerConfig config =
        readConfig(
            """
            listen: "[::1]:0"
            admin: {listen: 9000, token: ${TOKEN}, send-token: hunter2-send-token}
            """);

    assertThat(config.listen()).isEqualTo(new ListenAddress("::1", 0));
    assertThat(config.admin())
        .isEqualTo(
            new AdminConfig(
                new ListenAddress("127.0.0.1", 9000),
                null,
                new Secret("hunter2-admin-token"),
                new Secret("hunter2-send-token")));
    assertThat(config.toString()).doesNotContain("hunter2");
  }

  @Test
  void serverAndEngineErrorsAreReportedTogetherInFileOrder() {
    assertThat(collectErrors("listen: x\nretention: x\nadmin: {token: x}"))
        .satisfiesExactly(
            error -> assertThat(error).contains(":1: listen must be"),
            error -> assertThat(error).contains(":2: retention must be"),
            error -> assertThat(error).contains(":3: admin.token must be"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          listen: 70000                               => listen must be a host and a port
          listen: 8081                                => listen puts both listeners on port 8081
          admin: {token: hunter2 with spaces}         => admin.token must be at least 16 ASCII characters with no spaces
          admin: {token: hunter2-admin-token, send-token: hunter2-admin-token} => is the same as admin.token
          {admin: {token: hunter2-admin-token}, database: "postgres://app:hunter2@db/belay"} => master-key is missing. With PostgreSQL it is not generated automatically
          role: ingress                               => role needs PostgreSQL
          admin: {token: /run/secrets/shopify}        => looks like the path of a file
          admin: {send-token: /run/secrets/shopify}   => looks like the path of a file
          """)
  void invalidSettingReportsOneError(String yaml, String expectedError) {
    assertThat(collectErrors(yaml))
        .singleElement()
        .asString()
        .contains(expectedError)
        .doesNotContain("hunter2");
  }

  @Test
  void adminTokensNeedSixteenCharacters() throws IOException {
    for (String key : List.of("token", "send-token")) {
      assertThatThrownBy(() -> readConfig("admin: {%s: abcdefghijklmno}".formatted(key)))
          .hasMessageContainingAll("admin." + key, "16");
    }
    assertThat(readConfig("admin: {token: abcdefghijklmnop}").admin().token().reveal()).hasSize(16);
  }

  @Test
  void readConnectionConfigIgnoresUnsetVariablesInOtherSections() throws IOException {
    Path file =
        writeConfigFile(
            """
            admin: {listen: ${PORT}, send-token: ${UNSET}}
            sources: {stripe: {provider: stripe, secret: ${UNSET}, to: shop}}
            destinations: {shop: {url: ${UNSET}}}
            """);

    ServerConnectionConfig connectionConfig =
        ServerConfigReader.readConnectionConfig(file, Map.of("PORT", "9000"));

    assertThat(connectionConfig.admin().listen().port()).isEqualTo(9000);
    assertThat(connectionConfig.database())
        .isEqualTo(new DatabaseLocation.Sqlite(directory.resolve("data")));
  }
}
