package dev.belay.server.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.PlainJWT;
import dev.belay.harness.GatewayClient.Response;
import dev.belay.harness.TestConfig;
import dev.belay.server.http.Parameters;
import dev.belay.server.login.FakeOidcProvider.TokenFactory;
import dev.belay.server.web.PageUrls;
import java.net.URI;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SingleSignOnTest extends SingleSignOnTestBase {
  private static final String ADMIN_PAGE = "/console/sources/" + PageUrls.NEW_DEFINITION;

  @AfterEach
  void resetProvider() {
    provider.userInfo = Map.of("sub", "u1");
    provider.expectedSecret = FakeOidcProvider.CLIENT_SECRET;
    provider.acceptsBasicAuthentication = true;
  }

  @Test
  void userGetsHighestRoleOfGroups() throws JOSEException {
    SignInClient viewer = createClient();
    SignInClient admin = createClient();
    signIn(viewer, provider::signToken);
    signIn(admin, replaceClaim("groups", List.of("platform", "support")));

    assertThat(viewer.get("/console/events").getStatus()).isEqualTo(200);
    assertThat(viewer.get(ADMIN_PAGE).getStatus()).isEqualTo(403);
    assertThat(admin.get(ADMIN_PAGE).getStatus()).isEqualTo(200);
  }

  Stream<Arguments> listInvalidTokens() {
    TokenFactory wrongKey =
        claims ->
            provider.signToken(
                claims, JWSAlgorithm.ES256, new ECDSASigner(FakeOidcProvider.generateKey("other")));
    TokenFactory symmetricKey =
        claims ->
            provider.signToken(
                claims, JWSAlgorithm.HS256, new MACSigner(FakeOidcProvider.CLIENT_SECRET));
    TokenFactory unsigned = claims -> new PlainJWT(claims.build()).serialize();
    return Stream.of(
        arguments("Unexpected JWT issuer", replaceClaim("iss", "https://other.test/")),
        arguments("Unexpected JWT audience", replaceClaim("aud", "other-client")),
        arguments("Unexpected JWT authorized party", replaceClaim("azp", "other-client")),
        arguments("Unexpected JWT nonce", replaceClaim("nonce", "other")),
        arguments("Missing JWT nonce", replaceClaim("nonce", null)),
        arguments("Expired JWT", replaceClaim("exp", Date.from(Instant.now().minusSeconds(61)))),
        arguments("Invalid signature", wrongKey),
        arguments("Another algorithm expected", symmetricKey),
        arguments("Signed ID token expected", unsigned));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("listInvalidTokens")
  void invalidIdTokenIsRejected(String expectedCause, TokenFactory tokenFactory)
      throws JOSEException {
    SignInClient client = createClient();
    assertRejected(client, signIn(client, tokenFactory), 401, expectedCause);
  }

  @Test
  void keysAreCachedUntilProviderRotatesThem() throws JOSEException {
    signIn(createClient(), provider::signToken);
    provider.requestPaths.clear();
    signIn(createClient(), provider::signToken);
    assertThat(provider.requestPaths).containsExactly("/token");

    provider.key = FakeOidcProvider.generateKey("rotated");
    SignInClient client = createClient();
    signIn(client, provider::signToken);
    assertThat(client.isSignedIn()).isTrue();
  }

  @Test
  void callbackWorksOnceAndOnlyInBrowserThatStartedIt() throws JOSEException {
    SignInClient client = createClient();
    String callback = authorizeUser(client, provider::signToken);
    SignInClient otherClient = createClient();
    authorizeUser(otherClient, provider::signToken);
    assertRejected(otherClient, otherClient.get(callback), 401, "started in another browser");

    otherClient.cookies.putAll(client.cookies);
    assertThat(client.get(callback).getStatus()).isEqualTo(200);
    assertThat(client.get(callback).getText()).contains("already used");
    assertRejected(otherClient, otherClient.get(callback), 401, "invalid_grant");
  }

  @Test
  void twoTabsSignInAtOnce() throws JOSEException {
    SignInClient client = createClient();
    String firstCallback = authorizeUser(client, provider::signToken);
    String secondCallback = authorizeUser(client, provider::signToken);

    assertThat(client.get(firstCallback).getStatus()).isEqualTo(200);
    assertThat(client.get(secondCallback).getStatus()).isEqualTo(200);
  }

  @Test
  void crossSiteFormCannotStartSignIn() {
    assertThat(submitStartForm(createClient(), "", "Sec-Fetch-Site", "cross-site").getStatus())
        .isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(strings = {"//other.test", "https://other.test/console", "/console/%0D%0AX:1"})
  void nextPathOutsideConsoleIsIgnored(String nextPath) throws JOSEException {
    SignInClient client = createClient();
    URI authorizationUri = parseRedirect(submitStartForm(client, "next=" + nextPath));

    Response response = client.get(provider.authorizeUser(authorizationUri, provider::signToken));
    assertThat(parseRedirect(response)).hasToString("/console");
  }

  @Test
  void redirectUriAndCookiesFollowBrowserOriginBehindTlsProxy() throws JOSEException {
    SignInClient client = createClient();
    URI authorizationUri =
        parseRedirect(submitStartForm(client, "", "Origin", "https://belay.test:8443"));
    Parameters query = Parameters.decode(authorizationUri.getRawQuery());
    assertThat(query.getFirst("redirect_uri"))
        .isEqualTo("https://belay.test:8443/console/sign-in/oidc/callback");
    assertThat(query.getFirst("scope")).isEqualTo("openid profile email");

    Response response = client.get(provider.authorizeUser(authorizationUri, provider::signToken));
    assertThat(response.httpResponse().headers().allValues("Set-Cookie"))
        .allMatch(cookie -> cookie.contains("Secure"))
        .anyMatch(cookie -> cookie.matches("belay-console=.*SameSite=Strict.*"));
  }

  @Test
  void groupsAreReadFromUserInfoOfSameSubject() throws JOSEException {
    SignInClient client = createClient();
    provider.userInfo = Map.of("sub", "u2", "groups", List.of("platform"));
    assertRejected(client, signIn(client, replaceClaim("groups", null)), 401, "different subjects");

    provider.userInfo = Map.of("sub", "u1", "groups", List.of("platform"));
    signIn(client, replaceClaim("groups", null));
    assertThat(client.get(ADMIN_PAGE).getStatus()).isEqualTo(200);
  }

  @Test
  void userWithoutRoleIsToldWhy() throws JOSEException {
    SignInClient client = createClient();
    assertRejected(
        client,
        signIn(client, replaceClaim("groups", List.of("/support", "<b>"))),
        403,
        "You have no role",
        "user@example.com",
        "<code>/support</code>",
        "&lt;b&gt;");
    assertRejected(client, signIn(client, replaceClaim("groups", null)), 403, "sent no claim");
    TokenFactory overage =
        claims ->
            provider.signToken(
                claims.claim("groups", null).claim("_claim_names", Map.of("groups", "src1")));
    assertRejected(client, signIn(client, overage), 403, "has too many");
  }

  @Test
  void errorOrOtherIssuerInCallbackIsReported() throws JOSEException {
    SignInClient client = createClient();
    String deniedCallback =
        authorizeUser(client, provider::signToken)
            .replaceFirst("code=[^&]*", "error=access_denied&error_description=Not+assigned");
    assertRejected(client, client.get(deniedCallback), 401, "access_denied: Not assigned");

    String otherCallback = authorizeUser(client, provider::signToken) + "&iss=https://other.test";
    assertRejected(client, client.get(otherCallback), 401, "another issuer");
  }

  @Test
  void clientSecretIsPostedIfBasicIsRefusedAndIsNeverShown() throws JOSEException {
    SignInClient client = createClient();
    provider.expectedSecret = "other";
    Response response = signIn(client, provider::signToken);
    assertRejected(client, response, 401, "invalid_client", "admin.oidc.client-secret");
    assertThat(response.getText()).doesNotContain(FakeOidcProvider.CLIENT_SECRET);

    provider.expectedSecret = FakeOidcProvider.CLIENT_SECRET;
    provider.acceptsBasicAuthentication = false;
    signIn(client, provider::signToken);
    assertThat(client.isSignedIn()).isTrue();
  }

  @Test
  void failedCallbacksLimitOnlyThatClientsSingleSignOn() throws JOSEException {
    SignInClient client = createClient();
    String callback = authorizeUser(client, provider::signToken);
    SignInClient.exhaustRateLimit(() -> client.get(SingleSignOnRoutes.CALLBACK_PATH + "?state=1"));

    assertRejected(client, client.get(callback), 429, "the limit is 10 a minute");
    assertThat(client.submitToken(TestConfig.ADMIN_TOKEN).getStatus()).isEqualTo(303);
    assertThat(signIn(createClient(), provider::signToken).getStatus()).isEqualTo(200);
  }

  private TokenFactory replaceClaim(String name, Object value) {
    return claims -> provider.signToken(claims.claim(name, value));
  }

  private static void assertRejected(
      SignInClient client, Response response, int expectedStatus, String... expectedTexts) {
    assertThat(response.getText()).contains(expectedTexts);
    assertThat(response.getStatus()).isEqualTo(expectedStatus);
    assertThat(client.isSignedIn()).isFalse();
  }
}
