package dev.belay.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs one server for all tests of a class. Each test uses its own sources. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ExportTestBase {
  Path directory;
  Path configFile;
  BelayServer server;
  GatewayClient client;
  CliRunner cli;

  /** Returns {@code sources}, and any other setting but the listeners and the master key. */
  abstract String createYaml();

  @BeforeAll
  final void startServer(@TempDir Path temporaryDirectory) {
    directory = temporaryDirectory;
    configFile =
        TestConfig.writeConfig(
            directory,
            """
            listen: 127.0.0.1:0
            admin: {listen: "127.0.0.1:0", token: %s}
            master-key: %s=
            """
                    .formatted(TestConfig.ADMIN_TOKEN, "A".repeat(43))
                + createYaml());
    server = new BelayServer(configFile, Map.of());
    client = new GatewayClient(server.getUrl(), server.getAdminUrl());
    cli = CliRunner.of(Map.of("BELAY_TOKEN", TestConfig.ADMIN_TOKEN), "--url", client.adminUrl());
  }

  @AfterAll
  final void stopServer() {
    server.close();
  }

  final String exportText(String... options) {
    return cli.run(Stream.concat(Stream.of("export"), Stream.of(options)).toArray(String[]::new))
        .assertSuccess();
  }

  final List<JsonNode> exportEvents(String... options) {
    return exportText(options).lines().map(JsonMapper.shared()::readTree).toList();
  }

  /** Sends a request whose method, target and headers are exactly as specified. */
  final void ingestRequest(String methodAndTarget, String headerLines, byte[] body)
      throws IOException {
    String head =
        "%s HTTP/1.1\r\nHost: belay\r\n%sContent-Length: %d\r\nConnection: close\r\n\r\n"
            .formatted(methodAndTarget, headerLines, body.length);
    try (Socket socket = sendHead(server.getAddress().port(), head)) {
      socket.getOutputStream().write(body);
      assertThat(socket.getInputStream().readAllBytes()).asString().startsWith("HTTP/1.1 200");
    }
  }

  /** Requests an export on a socket with a small receive buffer, and reads none of it. */
  final Socket openExportSocket(String query, String httpVersion) throws IOException {
    return sendHead(
        server.getAdminAddress().port(),
        "GET /admin/v1/export?%s %s\r\nHost: belay\r\nAuthorization: Bearer %s\r\nConnection: close\r\n\r\n"
            .formatted(query, httpVersion, TestConfig.ADMIN_TOKEN));
  }

  private static Socket sendHead(int port, String head) throws IOException {
    var socket = new Socket();
    socket.setReceiveBufferSize(16 << 10);
    socket.setSoTimeout(60_000);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    socket.getOutputStream().write(head.getBytes(ISO_8859_1));
    return socket;
  }
}
