package dev.belay.cli;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestCertificates;
import dev.belay.harness.TestConfig;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.listen.ListenResources;
import dev.belay.testing.FakeProxy;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ListenCommandTest extends ListenTestBase {

  @Test
  void invalidInputEndsWithMessage() {
    CliRunner cli = createCli();
    assertThat(cli.run("listen", "strpie", "--to=1").assertFailure(1))
        .contains("Did you mean \"stripe\"?");
    assertThat(cli.run("listen", "plain", "--to=1", "--token=wrong").assertFailure(1))
        .contains("rejected the token");
    Map.of(
            "--filter=body.a >", "belay: filter",
            "--filter=", "filter is empty",
            "--since=someday", "since is \"someday\"",
            "--type=,", "type is empty",
            "--secret=", "secret is empty",
            "--timeout=5", "--timeout is \"5\"")
        .forEach((option, expectedMessage) ->
            assertThat(cli.run("listen", "plain", "--to=1", option).assertFailure(2))
                .contains(expectedMessage));
    for (String cursor : List.of("", "x", "0.0", "0.0.1.2", "0.0.5.4.9", "0.0.1.5.3", "0.0.-1")) {
      assertThat(sendPoll("plain", Map.of("cursor", cursor)).getText())
          .contains("cursor is not valid");
    }
    assertThat(sendPoll("plain", Map.of("types", "a")).getText()).contains("Did you mean");
    assertThat(sendPoll("plain", Map.of("wait", "2m")).getStatus()).isEqualTo(400);
  }

  @Test
  void eachFailureGetsSanitizedLineAndMovesOn() {
    try (var session = startListening("plain", "--filter=10 / body.n > 0")) {
      String errorId = ingestEvent("plain/fail", "{\"type\":\"a\\u001b[2J\\ud800\",\n\"n\":1}");
      String filterErrorId = ingestEvent("plain", "{\"n\":0}");
      String closedId = ingestEvent("plain/close", "{\"n\":2}");
      session.awaitOutput(ingestEvent("plain", "{\"n\":3}"));

      assertThat(session.stop().assertSuccess())
          .doesNotContain("\033")
          .containsPattern(errorId + "  500  \\d+ ms  \\{\"type.*, \"n\":1}\n")
          .containsPattern(filterErrorId + "  ERR  -  .*zero")
          .containsPattern(closedId + "  ERR  \\d+ ms  \\w+");
      assertThat(session.readOutput())
          .endsWith("3 events: 1 accepted, 2 failed. The filter failed on 1 event.\n");
      assertThat(application.awaitBodies(6)).filteredOn("{\"n\":2}"::equals).hasSizeBetween(4, 5);
    }
  }

  @Test
  void timeoutMovesOnAndJsonHasOneLinePerEvent() {
    try (var session = startListening("plain", "--json", "--timeout=200ms")) {
      String hangingId = ingestEvent("plain/hang", "1");
      String nextId = ingestEvent("plain/hang", "2");
      session.awaitOutput(nextId);

      List<JsonNode> lines =
          session.stop().assertSuccess().lines().map(JsonMapper.shared()::readTree).toList();
      assertThat(lines).map(line -> line.path("id").asString()).containsExactly(hangingId, nextId);
      assertThat(lines.getFirst().path("error").asString()).contains("timed out");
      assertThat(lines.getFirst().propertyNames())
          .containsExactly(
              "received_at", "type", "id", "status", "duration_ms", "response", "error");
    }
  }

  @Test
  void waitsForApplicationThatStartsLaterOnIpv6() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) != null);
    try (var session = startListening("plain")) {
      int port = application.getPort();
      application.close();
      ingestEvent("plain", "1");
      ingestEvent("plain", "2");
      session.awaitOutput("Waiting for the application");

      try (var restartedApplication = new FakeApplication("::1", port)) {
        assertThat(restartedApplication.awaitBodies(2)).containsExactly("1", "2");
      }
    }
  }

  @Test
  void waitsBehindPublishedPortAndRenewsSignature() {
    try (var publishedPort = new TcpRelay(0);
        var session = new ListenSession(createCli(), "stripe", "--to=" + publishedPort.getPort())) {
      client.ingestEvent("evt_1");
      session.awaitOutput("Waiting for the application");
      long outageSeconds = System.currentTimeMillis() / 1000;
      // Probes are at least 200 ms apart, so the first signature is then too old.
      waitUntilAsserted(() -> assertThat(publishedPort.getConnectionCount()).isGreaterThan(13));

      publishedPort.switchUpstream(application.getPort());

      String signature = application.awaitRequests(1).getFirst().getHeader("Stripe-Signature");
      assertThat(Long.parseLong(signature.split("[=,]", -1)[1])).isGreaterThan(outageSeconds);
      assertThat(session.readOutput()).containsOnlyOnce("Waiting for the application");
    }
  }

  @Test
  void listenersAreLimitedAndBlockNeitherAdminApiNorShutdown() throws IOException {
    String stalledCursor = createCursor("other");
    ingestEvent("other", "x".repeat(9 << 20));
    Map<String, String> fields = Map.of("cursor", createCursor("plain"), "wait", "60s");
    try (Socket _ = openStalledPoll("other", stalledCursor)) {
      List<CompletableFuture<GatewayClient.Response>> polls =
          Stream.generate(() ->
                  CompletableFuture.supplyAsync(
                      () -> sendPoll("plain", fields), Thread::startVirtualThread))
              .limit(ListenResources.MAX_LISTENER_COUNT)
              .toList();
      waitUntilAsserted(() -> assertThat(polls).anyMatch(CompletableFuture::isDone));

      assertThat(createCli().run("listen", "plain", "--to=1").assertFailure(1))
          .contains("limit of 32 listeners");
      client.get("/status").assertOkAndParseJson();
      server.close();

      // A request that outlasted the shutdown timeout would get no response.
      assertThat(polls).map(poll -> poll.join().getStatus()).containsOnlyOnce(409);
    }
  }

  @Test
  void processUsesHttpsProxyOnlyForServerAndPrintsSummaryOnSignal() throws Exception {
    TlsFiles tls = TestCertificates.createSelfSigned(directory, "EC");
    String adminYaml =
        "admin: {tls: {certificate: \"%s\", key: \"%s\"}, ".formatted(tls.certificate(), tls.key());
    server.close();
    Files.writeString(configFile, Files.readString(configFile).replace("admin: {", adminYaml));
    startServer();
    Path laptop = Files.createDirectory(directory.resolve("laptop"));
    TestConfig.writeConfig(
        laptop,
        adminYaml
            + "token: %s, listen: \"%s\"}"
                .formatted(TestConfig.ADMIN_TOKEN, server.getAdminAddress()));
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator)),
            Main.class.getName(),
            "listen",
            "plain",
            "--to=" + application.getPort());
    try (var proxy = new FakeProxy("developer", "only-for-tests");
        var process =
            new BelayProcess(
                laptop,
                Map.of(
                    "https_proxy",
                    proxy.getUrl(),
                    "http_proxy",
                    proxy.getUrl(),
                    "no_proxy",
                    "none.test"),
                command)) {
      process.awaitOutput("through the proxy");
      process.awaitOutput(ingestEvent("plain", "1"));
      process.awaitOutput(ingestEvent("plain", "2"));

      process.terminate();

      process.awaitExit().assertSuccess();
      assertThat(process.readOutput())
          .endsWith("Forwarded 2 events: 2 accepted, 0 failed.\n")
          .doesNotContain("only-for-tests");
      // The first request has no credentials.
      assertThat(proxy.getRequestLines())
          .hasSize(2)
          .containsOnly("CONNECT " + server.getAdminAddress());
    }
  }

  /** Returns a socket that has read only the first byte of its response. */
  private Socket openStalledPoll(String source, String cursor) throws IOException {
    var socket = new Socket();
    socket.setReceiveBufferSize(4096);
    socket.connect(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), server.getAdminAddress().port()));
    String body = "{\"cursor\":\"" + cursor + "\"}";
    socket
        .getOutputStream()
        .write(
            "POST /admin/v1/sources/%s/listen HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(source, TestConfig.ADMIN_TOKEN, body.length(), body)
                .getBytes(UTF_8));
    assertThat(socket.getInputStream().read()).isEqualTo('H');
    return socket;
  }
}
