package dev.belay.server.svix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.RecordingHttpServer.RecordedRequest;
import dev.belay.harness.TestCertificates;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.internal.crypto.CertifiedKey;
import dev.belay.internal.crypto.PemDocument;
import dev.belay.server.http.Parameters;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.interfaces.RSAPublicKey;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Delivers to endpoints that need an OAuth token, a client certificate or a private CA. */
class EndpointAuthenticationTest extends SendingApiTestBase {
  private static final String ENDPOINT = "/app/acme/endpoint/main";

  private static String certificatePem;
  private static String keyPem;
  private static CertifiedKey identity;

  @AutoClose private final RecordingHttpServer tokenServer = new RecordingHttpServer();

  @BeforeAll
  static void createCertificate(@TempDir Path directory) throws Exception {
    TlsFiles files = TestCertificates.createSelfSigned(directory, "RSA", "ip:127.0.0.1");
    certificatePem = Files.readString(files.certificate());
    keyPem = Files.readString(files.key());
    identity =
        CertifiedKey.parse(
            new PemDocument("certificate", certificatePem), new PemDocument("key", keyPem));
  }

  @Test
  void eachGrantAndClientAuthenticationGetsAToken() throws Exception {
    startServer("retry: [1h]");
    createTenantWithEndpoint("acme");
    sendAndAssertStatus(
        204, "PUT", ENDPOINT + "/headers", "{'headers':{'Authorization':'Basic old'}}");
    tokenServer.respondWith(200, toJson("access_token", "access", "refresh_token", "second"));

    putOAuth(
        "clientCredentials",
        "clientSecretBasic",
        "'clientSecret':'canary','scopes':['a','b'],'extraParams':{'audience':'x y'},'extraHeaders':{'X-Realm':'r'}");
    RecordedRequest basicRequest = deliverAndGetTokenRequest(1);
    assertThat(receiver.getRequests().getFirst().headers().get("Authorization"))
        .containsExactly("Bearer access");
    assertThat(
            List.of(
                basicRequest.getText(),
                basicRequest.getHeader("Authorization"),
                basicRequest.getHeader("X-Realm")))
        .containsExactly(
            "grant_type=client_credentials&audience=x+y&scope=a+b", "Basic aWQ6Y2FuYXJ5", "r");
    assertThat(getJson(ENDPOINT + "/oauth").toString())
        .contains("\"enabled\":true", "clientSecretBasic")
        .doesNotContain("canary");

    putOAuth(
        "clientCredentials",
        "clientSecretJwt",
        "'jwtParams':"
            + toJson(
                "secretBase64",
                Base64.getEncoder().encodeToString(keyPem.getBytes(UTF_8)),
                "signingAlgorithm",
                "RS256",
                "secretId",
                "k1"));
    SignedJWT assertion =
        SignedJWT.parse(
            Parameters.decode(deliverAndGetTokenRequest(2).getText()).getFirst("client_assertion"));
    assertThat(
            assertion.verify(
                new RSASSAVerifier((RSAPublicKey) identity.getLeafCertificate().getPublicKey())))
        .isTrue();
    assertThat(
            List.of(
                assertion.getHeader().getKeyID(),
                assertion.getJWTClaimsSet().getSubject(),
                assertion.getJWTClaimsSet().getAudience().getFirst()))
        .containsExactly("k1", "id", tokenServer.getUrl());

    putOAuth("refreshToken", "clientSecretPost", "'clientSecret':'s','refreshToken':'first'");
    assertThat(deliverAndGetTokenRequest(3).getText())
        .isEqualTo("grant_type=refresh_token&refresh_token=first&client_id=id&client_secret=s");
    startServer("retry: [1h]");
    assertThat(deliverAndGetTokenRequest(4).getText())
        .as("after a restart")
        .contains("refresh_token=second");

    putOAuth(
        "refreshToken", "clientSecretPost", "'clientSecret':'s','refreshToken':'canary-token'");
    tokenServer.respondWith(
        400, toJson("error", "invalid_grant", "error_description", "canary-token is revoked"));
    assertThat(publishAndAwaitAttempt().path("response").asString())
        .contains("tokenUrl", "invalid_grant")
        .doesNotContain("canary");
  }

  @Test
  void tokenUrlMustPassTheAddressPolicy() {
    startServer();
    createTenantWithEndpoint("acme");
    String fields =
        "{'grantType':'%s','authMethod':'%s','clientId':'id','clientSecret':'s','tokenUrl':'%s'}";
    assertInvalidField(
        "tokenUrl",
        "PUT",
        ENDPOINT + "/oauth",
        fields.formatted("clientCredentials", "clientSecretPost", "http://127.0.0.2/"));
    assertInvalidField(
        "grantType",
        "PUT",
        ENDPOINT + "/oauth",
        fields.formatted("password", "clientSecretPost", tokenServer.getUrl()));
    assertInvalidField(
        "refreshToken",
        "PUT",
        ENDPOINT + "/oauth",
        fields.formatted("refreshToken", "clientSecretPost", tokenServer.getUrl()));
    assertInvalidField(
        "jwtParams",
        "PUT",
        ENDPOINT + "/oauth",
        fields.formatted("clientCredentials", "clientSecretJwt", tokenServer.getUrl()));
    putOAuth("clientCredentials", "clientSecretPost", "'clientSecret':'s'");

    startServerWithMasterKey(MASTER_KEY_YAML, "retry: [1h]");

    assertThat(publishAndAwaitAttempt().path("response").asString())
        .contains("tokenUrl", "loopback");
    assertThat(tokenServer.getRequests()).isEmpty();
  }

  @Test
  void privateCaAndClientCertificateCompleteTheHandshake() throws Exception {
    HttpsServer tlsReceiver = startReceiverThatRequiresCertificate();
    try {
      startServer("retry: [1h]");
      createTenantWithEndpoint("acme");
      sendAndAssertStatus(
          200,
          "PATCH",
          ENDPOINT,
          toJson("url", "https://127.0.0.1:" + tlsReceiver.getAddress().getPort()));
      assertInvalidField("cert", "PUT", ENDPOINT + "/ca", toJson("cert", certificatePem + keyPem));
      assertInvalidField("identity", "PUT", ENDPOINT + "/mtls", toJson("identity", certificatePem));

      sendAndAssertStatus(
          204, "PUT", ENDPOINT + "/mtls", toJson("identity", keyPem + certificatePem));
      assertThat(publishAndAwaitAttempt().path("responseStatusCode").asInt())
          .as("without the CA")
          .isZero();
      sendAndAssertStatus(204, "PUT", ENDPOINT + "/ca", toJson("cert", certificatePem));
      assertThat(publishAndAwaitAttempt().path("responseStatusCode").asInt()).isEqualTo(204);
      assertThat(getJson(ENDPOINT + "/mtls")).hasToString("{\"enabled\":true,\"config\":{}}");
      assertThat(getJson(ENDPOINT + "/ca").path("cert").asString()).isEqualTo(certificatePem);
      sendAndAssertStatus(204, "DELETE", ENDPOINT + "/mtls", "");
      assertThat(publishAndAwaitAttempt().path("responseStatusCode").asInt())
          .as("without the certificate")
          .isZero();
    } finally {
      tlsReceiver.stop(0);
    }
  }

  private void putOAuth(String grantType, String authMethod, String otherFields) {
    sendAndAssertStatus(
        204,
        "PUT",
        ENDPOINT + "/oauth",
        "{'grantType':'%s','authMethod':'%s','clientId':'id','tokenUrl':'%s',%s}"
            .formatted(grantType, authMethod, tokenServer.getUrl(), otherFields));
  }

  private RecordedRequest deliverAndGetTokenRequest(int expectedRequestCount) {
    assertThat(publishAndAwaitAttempt().path("responseStatusCode").asInt()).isEqualTo(200);
    assertThat(tokenServer.getRequests()).hasSize(expectedRequestCount);
    return tokenServer.getRequests().getLast();
  }

  private JsonNode publishAndAwaitAttempt() {
    return awaitListOfSize("/app/acme/attempt/msg/" + publishMessage("acme", "{}"), 1).get(0);
  }

  private static HttpsServer startReceiverThatRequiresCertificate() throws Exception {
    var keyStore = KeyStore.getInstance("PKCS12");
    keyStore.load(null, null);
    keyStore.setKeyEntry(
        "own", identity.key(), new char[0], identity.chain().toArray(Certificate[]::new));
    var keyManagers = KeyManagerFactory.getInstance("PKIX");
    keyManagers.init(keyStore, new char[0]);
    var trustManagers = TrustManagerFactory.getInstance("PKIX");
    trustManagers.init(keyStore);
    var context = SSLContext.getInstance("TLS");
    context.init(keyManagers.getKeyManagers(), trustManagers.getTrustManagers(), null);
    var tlsServer =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    tlsServer.setHttpsConfigurator(
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters tlsParameters = context.getDefaultSSLParameters();
            tlsParameters.setNeedClientAuth(true);
            parameters.setSSLParameters(tlsParameters);
          }
        });
    tlsServer.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(204, -1);
          }
        });
    tlsServer.start();
    return tlsServer;
  }
}
