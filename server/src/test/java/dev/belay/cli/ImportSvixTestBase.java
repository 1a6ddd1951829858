package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs {@code belay import svix} from a {@link MockSvix} to a real server. */
abstract class ImportSvixTestBase {
  final RecordingHttpServer receiver = new RecordingHttpServer();
  @TempDir Path serverDirectory;
  MockSvix svix;
  BelayServer server;
  GatewayClient client;

  @BeforeEach
  final void startServers() throws IOException {
    svix = new MockSvix();
    startBelay(createYaml("listen: '127.0.0.1:0'"));
  }

  @AfterEach
  final void stopServers() {
    try (receiver) {
      svix.close();
      server.close();
    }
    assertThat(svix.getRequestMethods()).isSubsetOf("GET");
  }

  final void startBelay(String yaml) {
    server = new BelayServer(TestConfig.writeConfig(serverDirectory, yaml), Map.of());
    client =
        new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
  }

  /** Returns a configuration that lets endpoints be on loopback. */
  static String createYaml(String adminFields) {
    return """
    listen: 127.0.0.1:0
    admin: {token: %s, %s}
    outbound: {allow-networks: [127.0.0.1/32]}
    """
        .formatted(TestConfig.ADMIN_TOKEN, adminFields);
  }

  final Path getStateFile() {
    return serverDirectory.resolve("moved-from-svix.txt");
  }

  final CliRunner createCli() {
    return CliRunner.of(
        Map.of("SVIX_TOKEN", MockSvix.TOKEN, "BELAY_TOKEN", TestConfig.ADMIN_TOKEN),
        "--svix-url",
        svix.getUrl() + "/api/v1/",
        "--url",
        client.adminUrl(),
        "--state",
        getStateFile().toString());
  }

  final CommandResult runImport(String... options) {
    CommandResult result =
        createCli()
            .run(
                Stream.concat(Stream.of("import", "svix"), Stream.of(options))
                    .toArray(String[]::new));
    assertThat(result.stdout() + result.stderr())
        .doesNotContain(MockSvix.TOKEN, MockSvix.SECRET, "\033", "Exception");
    return result;
  }

  /** Returns standard output, which has the problems. */
  final String runImportWithProblems(String... options) {
    CommandResult result = runImport(options);
    assertThat(result.assertFailure(1)).contains("attention");
    return result.stdout();
  }

  final JsonNode callBelay(String method, String path, String json) {
    var response =
        GatewayClient.sendRequest(
            method,
            client.adminUrl() + "/api/v1" + path,
            json.isEmpty() ? "" : MockSvix.parseJson(json).toString(),
            "Authorization",
            "Bearer " + TestConfig.ADMIN_TOKEN);
    assertThat(response.getStatus()).as(response.getText()).isBetween(200, 204);
    return JsonMapper.shared().readTree(response.getText());
  }

  final JsonNode readBelay(String path) {
    return callBelay("GET", path, "");
  }

  final boolean isDisabled(String endpointPath) {
    return readBelay(endpointPath).path("disabled").asBoolean();
  }

  /** Returns the writes in the audit log. */
  final List<String> listAuditActions() {
    return client
        .get("/audit-log?limit=1000")
        .assertOkAndParseJson()
        .findValuesAsString("action")
        .stream()
        .filter(action -> !action.equals("secret.read"))
        .toList();
  }

  static String findLines(String output, String path) {
    return output.lines().filter(line -> line.contains(path)).collect(Collectors.joining("\n"));
  }
}
