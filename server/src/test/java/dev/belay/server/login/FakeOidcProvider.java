package dev.belay.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.belay.internal.crypto.Sha256;
import dev.belay.server.http.Parameters;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import tools.jackson.databind.json.JsonMapper;

/**
 * An identity provider on loopback that can issue invalid tokens. It checks the client secret, the
 * redirect URI and PKCE, and redeems a code once. Like Auth0's, its issuer has a trailing slash.
 */
final class FakeOidcProvider implements AutoCloseable {
  static final String CLIENT_ID = "belay";
  static final String CLIENT_SECRET = "onlyForTestsClientSecret0123456789";

  /** Serializes an ID token, given valid claims. */
  interface TokenFactory {
    String createToken(JWTClaimsSet.Builder claims) throws JOSEException;
  }

  private record Grant(Parameters authorizationRequest, String idToken) {}

  final List<String> requestPaths = new CopyOnWriteArrayList<>();
  final Map<String, Object> metadataOverrides = new ConcurrentHashMap<>();
  volatile ECKey key = generateKey(UUID.randomUUID().toString());
  volatile Map<String, Object> userInfo = Map.of("sub", "u1");
  volatile String expectedSecret = CLIENT_SECRET;
  volatile boolean acceptsBasicAuthentication = true;

  /** Every response waits for this future. */
  volatile CompletableFuture<Void> responseSignal = CompletableFuture.completedFuture(null);

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Map<String, Grant> grantsByCode = new ConcurrentHashMap<>();

  FakeOidcProvider() throws IOException {
    server.createContext("/", this::handleRequest);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
  }

  static ECKey generateKey(String keyId) {
    try {
      return new ECKeyGenerator(Curve.P_256).keyID(keyId).generate();
    } catch (JOSEException exception) {
      throw new IllegalStateException(exception);
    }
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  String signToken(JWTClaimsSet.Builder claims) throws JOSEException {
    return signToken(claims, JWSAlgorithm.ES256, new ECDSASigner(key));
  }

  String signToken(JWTClaimsSet.Builder claims, JWSAlgorithm algorithm, JWSSigner signer)
      throws JOSEException {
    var header = new JWSHeader.Builder(algorithm).keyID(key.getKeyID()).build();
    var token = new SignedJWT(header, claims.build());
    token.sign(signer);
    return token.serialize();
  }

  /** Signs in a member of {@code support}, and returns the path and query of the callback. */
  String authorizeUser(URI authorizationUri, TokenFactory tokenFactory) throws JOSEException {
    Parameters request = Parameters.decode(authorizationUri.getRawQuery());
    var claims =
        new JWTClaimsSet.Builder()
            .issuer(getUrl() + "/")
            .audience(CLIENT_ID)
            .subject("u1")
            .issueTime(Date.from(Instant.now()))
            .expirationTime(Date.from(Instant.now().plusSeconds(600)))
            .claim("nonce", request.getFirst("nonce"))
            .claim("email", "user@example.com")
            .claim("groups", List.of("everyone", "support"));
    String code = UUID.randomUUID().toString();
    grantsByCode.put(code, new Grant(request, tokenFactory.createToken(claims)));
    return "%s?code=%s&state=%s"
        .formatted(
            URI.create(request.getFirst("redirect_uri")).getPath(),
            code,
            request.getFirst("state"));
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    requestPaths.add(path);
    responseSignal.join();
    switch (path) {
      case "/.well-known/openid-configuration" -> sendJson(exchange, 200, createMetadata());
      case "/keys" -> sendJson(exchange, 200, new JWKSet(key).toJSONObject());
      case "/token" -> redeemCode(exchange);
      case "/userinfo" ->
          sendJson(
              exchange,
              "Bearer access".equals(exchange.getRequestHeaders().getFirst("Authorization"))
                  ? 200
                  : 401,
              userInfo);
      default -> sendJson(exchange, 404, Map.of());
    }
  }

  private Map<String, Object> createMetadata() {
    var metadata =
        new HashMap<String, Object>(
            Map.of(
                "issuer", getUrl() + "/",
                "authorization_endpoint", getUrl() + "/authorize",
                "token_endpoint", getUrl() + "/token",
                "userinfo_endpoint", getUrl() + "/userinfo",
                "jwks_uri", getUrl() + "/keys",
                "subject_types_supported", List.of("public"),
                "id_token_signing_alg_values_supported", List.of("ES256", "HS256", "none")));
    metadata.putAll(metadataOverrides);
    return metadata;
  }

  private void redeemCode(HttpExchange exchange) throws IOException {
    var form = Parameters.decode(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    String expectedHeader =
        "Basic "
            + Base64.getEncoder()
                .encodeToString((CLIENT_ID + ":" + expectedSecret).getBytes(UTF_8));
    boolean isAuthenticated =
        acceptsBasicAuthentication
            ? expectedHeader.equals(exchange.getRequestHeaders().getFirst("Authorization"))
            : expectedSecret.equals(form.getFirst("client_secret"));
    if (!isAuthenticated) {
      String description = "Wrong secret " + form.getFirst("client_secret");
      sendJson(exchange, 401, Map.of("error", "invalid_client", "error_description", description));
      return;
    }
    Grant grant = grantsByCode.remove(form.getFirst("code"));
    if (grant == null || !matchesAuthorizationRequest(form, grant.authorizationRequest())) {
      sendJson(exchange, 400, Map.of("error", "invalid_grant"));
      return;
    }
    sendJson(
        exchange,
        200,
        Map.of("token_type", "Bearer", "access_token", "access", "id_token", grant.idToken()));
  }

  private static boolean matchesAuthorizationRequest(Parameters form, Parameters request) {
    byte[] verifierHash = Sha256.hashBytes(form.getFirst("code_verifier").getBytes(UTF_8));
    String challenge = Base64.getUrlEncoder().withoutPadding().encodeToString(verifierHash);
    return challenge.equals(request.getFirst("code_challenge"))
        && form.getFirst("redirect_uri").equals(request.getFirst("redirect_uri"));
  }

  private static void sendJson(HttpExchange exchange, int status, Map<String, Object> json)
      throws IOException {
    try (exchange) {
      byte[] body = JsonMapper.shared().writeValueAsBytes(json);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
