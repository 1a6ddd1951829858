package dev.belay.server.login;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.server.login.FakeOidcProvider.TokenFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Shares one server and one identity provider among the tests of a class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SingleSignOnTestBase {
  FakeOidcProvider provider;
  Path directory;
  BelayServer server;

  @BeforeAll
  final void startServers(@TempDir Path temporaryDirectory) throws IOException {
    directory = temporaryDirectory;
    provider = new FakeOidcProvider();
    server = new BelayServer(TestConfig.writeConfig(directory, createYaml()), TestConfig.ENV);
    assertThat(provider.requestPaths).as("requests during startup").isEmpty();
  }

  @AfterAll
  final void stopServers() {
    provider.close();
    server.close();
  }

  final String createYaml() {
    return """
    listen: 127.0.0.1:0
    trusted-proxies: [127.0.0.1]
    admin:
      listen: 127.0.0.1:0
      token: %s
      oidc:
        issuer: %s
        client-id: belay
        client-secret: %s
        roles: {support: viewer, platform: admin}
    """
        .formatted(TestConfig.ADMIN_TOKEN, provider.getUrl(), FakeOidcProvider.CLIENT_SECRET);
  }

  final SignInClient createClient() {
    return new SignInClient(server.getAdminUrl());
  }

  static Response submitStartForm(SignInClient client, String form, String... headers) {
    return client.send("POST", SingleSignOnRoutes.START_PATH, form, headers);
  }

  static URI parseRedirect(Response response) {
    assertThat(response.getStatus()).as(response.getText()).isEqualTo(200);
    return URI.create(response.getHeader("Refresh").replace("0; url=", ""));
  }

  /** Runs the flow up to the provider's redirect, and returns the callback's path and query. */
  final String authorizeUser(SignInClient client, TokenFactory tokenFactory) throws JOSEException {
    return provider.authorizeUser(parseRedirect(submitStartForm(client, "")), tokenFactory);
  }

  final Response signIn(SignInClient client, TokenFactory tokenFactory) throws JOSEException {
    return client.get(authorizeUser(client, tokenFactory));
  }
}
