package dev.belay.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.web.WebApp;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A server in this process, with an API key for each role. */
final class AccessTestServer implements AutoCloseable {
  static final List<String> ROLES =
      List.of("metrics", "viewer", "operator", "publisher", "consumer", "admin");

  final BelayServer server;
  final GatewayClient client;
  private final Map<String, String> tokensByRole = new HashMap<>();

  /**
   * {@code yaml} must define the pull destination {@code queue}, which the consumer's key names.
   */
  AccessTestServer(Path directory, String yaml) {
    String listeners =
        """
        listen: 127.0.0.1:0
        admin: {listen: "127.0.0.1:0", token: %s, send-token: %s}
        outbound: {allow-networks: [127.0.0.1/32]}
        """
            .formatted(TestConfig.ADMIN_TOKEN, TestConfig.SEND_TOKEN);
    server = new BelayServer(TestConfig.writeConfig(directory, listeners + yaml), Map.of());
    client = new GatewayClient(server.getUrl(), server.getAdminUrl());
    for (String role : ROLES) {
      String destinations = role.equals("consumer") ? ",'destinations':['queue']" : "";
      tokensByRole.put(
          role,
          createKey("{'name':'%1$s-key','role':'%1$s'%2$s}".formatted(role, destinations))
              .path("token")
              .asString());
    }
  }

  String getToken(String role) {
    return tokensByRole.get(role);
  }

  JsonNode createKey(String json) {
    return sendAndParse("admin.token", "POST", "/admin/v1/api-keys", json);
  }

  CookieHttpClient signIn(String role) {
    return CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, getToken(role));
  }

  /** Sends {@code json}, in which single quotes stand for double quotes, to the admin listener. */
  Response send(String role, String method, String path, String json, String... headers) {
    String token = role.equals("admin.token") ? TestConfig.ADMIN_TOKEN : getToken(role);
    return GatewayClient.sendRequest(
        method,
        client.adminUrl() + path,
        json.replace('\'', '"'),
        Stream.concat(Stream.of("Authorization", "Bearer " + token), Stream.of(headers))
            .toArray(String[]::new));
  }

  /** Like {@link #send}, but asserts that the request succeeds. */
  JsonNode sendAndParse(String role, String method, String path, String json, String... headers) {
    Response response = send(role, method, path, json, headers);
    assertThat(response.getStatus())
        .as("%s %s: %s", method, path, response.getText())
        .isBetween(200, 204);
    return response.parseJson();
  }

  JsonNode getJson(String role, String path) {
    return sendAndParse(role, "GET", path, "");
  }

  @Override
  public void close() {
    server.close();
  }
}
