package dev.belay.cli;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.internal.operations.ExportService;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.web.WebApp;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Adds the tests that do not depend on the database. */
class ExportSqliteTest extends ExportContract {
  @Override
  String createYaml() {
    return SOURCES
        + """
          signed: {provider: stripe, secret: whsec_first}
          large: {provider: none}
          damaged: {provider: none}
          terminal: {provider: none}
        """;
  }

  @Test
  void fileAndApiAndConsoleHaveSameLines(@TempDir Path outputDirectory) throws IOException {
    client.sendWebhook("signed", "whsec_first", GatewayClient.createStripeEvent("evt_1", "a"));
    String text = exportText("--source", "signed");
    assertThat(text).contains("Stripe-Signature").doesNotContain("belay-verified");

    Path file = outputDirectory.resolve("events.ndjson");
    assertThat(exportText("--source", "signed", "-o", file.toString()))
        .contains("Exported 1 event to");
    assertThat(file).content(UTF_8).isEqualTo(text);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(cli.run("export", "-o", file.toString()).assertFailure(1))
        .contains("already exists");

    assertThat(client.get("/export?source=signed").getText()).isEqualTo(text);
    String cookie =
        CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, TestConfig.ADMIN_TOKEN).cookie();
    GatewayClient.Response download =
        GatewayClient.sendRequest(
            "GET",
            client.adminUrl() + "/console/events/export?source=signed&type=",
            "",
            "Cookie",
            cookie);
    assertThat(download.getText()).isEqualTo(text);
    assertThat(download.getHeader("Content-Disposition"))
        .isEqualTo("attachment; filename=events.ndjson");
  }

  @Test
  void stalledExportsAreLimitedAndEndWhenClientsDisconnect() throws IOException {
    // In base64, these bodies are larger than the buffers of a socket.
    for (int index = 0; index < 8; index++) {
      ingestRequest("POST /in/large?index=" + index, "", new byte[1 << 20]);
    }
    var sockets = new ArrayList<Socket>();
    try {
      for (int index = 0; index < ExportService.MAX_CONCURRENT_EXPORTS; index++) {
        sockets.add(openExportSocket("source=large", "HTTP/1.1"));
        assertThat(sockets.getLast().getInputStream().readNBytes(12))
            .asString()
            .isEqualTo("HTTP/1.1 200");
      }
      assertThat(cli.run("export").assertFailure(1)).contains("limit of 4 exports");
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }

    waitUntilAsserted(
        () -> assertThat(client.get("/export?type=absent").getStatus()).isEqualTo(200));
  }

  @Test
  void failureOnServerIsDetectable(@TempDir Path outputDirectory) throws IOException, SQLException {
    ingestRequest("POST /in/damaged", "", new byte[1]);
    try (var connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("data/belay.db"));
        var statement = connection.createStatement()) {
      statement.execute(
          "UPDATE payloads SET headers = 'no separator' WHERE seq IN (SELECT seq FROM events WHERE source = 'damaged')");
    }

    try (Socket socket = openExportSocket("source=damaged", "HTTP/1.1")) {
      assertThat(socket.getInputStream().readAllBytes())
          .asString()
          .containsIgnoringCase("transfer-encoding: chunked")
          .doesNotEndWith("\r\n0\r\n\r\n");
    }
    assertThat(
            cli.run("export", "--source", "damaged", "-o", outputDirectory + "/events")
                .assertFailure(1))
        .contains("the export is incomplete");
    assertThat(outputDirectory).isEmptyDirectory();
  }

  @Test
  void truncationThatProxyHidesIsDetected() {
    String event = "{\"id\":\"evt_1\"}\n";
    try (var proxy = new RecordingHttpServer()) {
      for (String body :
          List.of(
              "",
              event,
              "<html>\n",
              event + "{\"progress\":{\"done\":false,\"exported_count\":1}}\n",
              event + "{\"progress\":{\"done\":true,\"exported_count\":2}}\n")) {
        proxy.respondWith(200, body);
        assertThat(CliRunner.of(cli.env(), "--url", proxy.getUrl()).run("export").assertFailure(1))
            .contains("the export is incomplete");
      }
    }
  }

  @Test
  void invalidRequestIsRejectedBeforeAnyEvent() throws IOException {
    for (String query :
        List.of("state=dead", "sorce=a", "limit=1", "since=never", "progress=yes", "contains=")) {
      assertThat(client.get("/export?" + query).getStatus()).as(query).isEqualTo(400);
    }
    try (Socket socket = openExportSocket("", "HTTP/1.0")) {
      assertThat(socket.getInputStream().readAllBytes())
          .asString()
          .contains("400", "needs HTTP/1.1");
    }
  }

  @Test
  void terminalGetsNoControlCharacter() throws IOException {
    String body = "\u009b2J \u007f \u202e 🎈é";
    ingestRequest("POST /in/terminal", "", body.getBytes(UTF_8));

    String line =
        new CliRunner(cli.env(), "", true, cli.options())
            .run("export", "--source", "terminal")
            .assertSuccess();

    assertThat(line).matches("[ -~]+\n");
    assertThat(JsonMapper.shared().readTree(line).path("body").asString()).isEqualTo(body);
  }
}
