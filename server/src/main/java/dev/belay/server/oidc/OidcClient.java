package dev.belay.server.oidc;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.auth.ClientAuthentication;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.UserInfoRequest;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.token.OIDCTokens;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.Parameters;
import dev.belay.spi.ProxyServer;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the authorization code flow with PKCE against one identity provider, which is first
 * contacted by the first sign-in. Thread-safe.
 */
public final class OidcClient {
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration METADATA_LIFETIME = Duration.ofMinutes(5);

  private record CachedProvider(DiscoveredProvider provider, long expiresAtMillis) {}

  private final OidcConfig config;
  private final OidcTransport transport;
  private volatile @Nullable CachedProvider cachedProvider;

  /** {@code defaultProxy} supplies the top-level proxy, which {@code config} may override. */
  public OidcClient(OidcConfig config, Supplier<@Nullable ProxyServer> defaultProxy) {
    this.config = config;
    this.transport =
        new OidcTransport(
            () -> config.proxy().withDefault(defaultProxy.get()).server(), REQUEST_TIMEOUT);
  }

  /**
   * Returns the provider's URL at which the user signs in. Blocks.
   *
   * @throws OidcException if the provider's metadata is unavailable
   */
  public URI createAuthorizationUri(SignInAttempt attempt) {
    OIDCProviderMetadata metadata = loadProvider().metadata();
    return new AuthenticationRequest.Builder(
            ResponseType.CODE,
            selectScopes(metadata),
            new ClientID(config.clientId()),
            attempt.redirectUri())
        .endpointURI(metadata.getAuthorizationEndpointURI())
        .state(new State(attempt.deriveState()))
        .nonce(new Nonce(attempt.deriveNonce()))
        .codeChallenge(new CodeVerifier(attempt.deriveCodeVerifier()), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  /**
   * Redeems the authorization code in {@code callback}, whose state must be that of {@code
   * attempt}. Blocks.
   *
   * @throws OidcException if the provider reports an error, or its ID token is invalid
   */
  public OidcUser authenticateUser(SignInAttempt attempt, Parameters callback) {
    String code = callback.getFirst("code");
    if (code.isBlank()) {
      throw OidcException.ofRejection(
          "the provider returned no authorization code (%s)."
              .formatted(
                  describeError(
                      callback.findString("error"), callback.findString("error_description"))));
    }
    DiscoveredProvider provider = loadProvider();
    // RFC 9207: a provider may name itself, so that another provider's code is never redeemed.
    String issuer = callback.findString("iss");
    if (issuer != null && !issuer.equals(provider.metadata().getIssuer().getValue())) {
      throw OidcException.ofRejection("the response is from another issuer: " + issuer);
    }
    try {
      OIDCTokens tokens = redeemCode(provider.metadata(), attempt, code);
      Map<String, Object> claims =
          provider.validateIdToken(tokens.getIDToken(), attempt.deriveNonce());
      OidcUser user = OidcUser.parse(claims, config.groupsClaim());
      URI userInfoUri = provider.metadata().getUserInfoEndpointURI();
      return user.groups() != null || user.hasGroupOverage() || userInfoUri == null
          ? user
          : OidcUser.parse(addUserInfo(claims, userInfoUri, tokens), config.groupsClaim());
    } catch (ParseException _) {
      // The parser's message may quote the response, which contains tokens.
      throw OidcException.ofProviderFailure(
          "the provider's token or userinfo response is not valid JSON of the expected form.");
    }
  }

  private DiscoveredProvider loadProvider() {
    CachedProvider cached = cachedProvider;
    if (cached == null || cached.expiresAtMillis() <= MonotonicClock.getMillis()) {
      cached =
          new CachedProvider(
              DiscoveredProvider.download(config, transport),
              MonotonicClock.getMillis() + METADATA_LIFETIME.toMillis());
      cachedProvider = cached;
    }
    return cached.provider();
  }

  /** Okta sends groups only for the scope {@code groups}, which other providers reject. */
  private Scope selectScopes(OIDCProviderMetadata metadata) {
    var scopes = new Scope("openid");
    if (config.scopes().isEmpty()) {
      scopes.add("profile");
      scopes.add("email");
      if (metadata.getScopes() != null && metadata.getScopes().contains("groups")) {
        scopes.add("groups");
      }
    }
    config.scopes().forEach(scopes::add);
    return scopes;
  }

  private OIDCTokens redeemCode(OIDCProviderMetadata metadata, SignInAttempt attempt, String code)
      throws ParseException {
    var grant =
        new AuthorizationCodeGrant(
            new AuthorizationCode(code),
            attempt.redirectUri(),
            new CodeVerifier(attempt.deriveCodeVerifier()));
    var clientId = new ClientID(config.clientId());
    var secret = new Secret(config.clientSecret().reveal());
    HTTPResponse response = requestTokens(metadata, new ClientSecretBasic(clientId, secret), grant);
    // The authentication method is a setting of each client, which the metadata does not reveal.
    if (isClientRejected(response)) {
      response = requestTokens(metadata, new ClientSecretPost(clientId, secret), grant);
    }
    if (response.getStatusCode() != 200) {
      throw createTokenException(response);
    }
    OIDCTokens tokens = OIDCTokenResponse.parse(response).getOIDCTokens();
    if (tokens.getIDToken() == null) {
      throw OidcException.ofProviderFailure("the provider's token response has no ID token.");
    }
    return tokens;
  }

  private HTTPResponse requestTokens(
      OIDCProviderMetadata metadata, ClientAuthentication client, AuthorizationCodeGrant grant) {
    return transport.sendRequest(
        new TokenRequest.Builder(metadata.getTokenEndpointURI(), client, grant)
            .build()
            .toHTTPRequest());
  }

  private static boolean isClientRejected(HTTPResponse response) {
    return response.getStatusCode() == 401
        || OAuth2Error.INVALID_CLIENT.equals(ErrorObject.parse(response));
  }

  private OidcException createTokenException(HTTPResponse response) {
    ErrorObject error = ErrorObject.parse(response);
    String message =
        "the provider's token endpoint responded with status %d (%s).%s"
            .formatted(
                response.getStatusCode(),
                redactClientSecret(describeError(error.getCode(), error.getDescription())),
                isClientRejected(response)
                    ? " Check admin.oidc.client-id and admin.oidc.client-secret."
                    : "");
    return response.getStatusCode() >= 500
        ? OidcException.ofProviderFailure(message)
        : OidcException.ofRejection(message);
  }

  /** Returns {@code claims} with the userinfo claims that they lack. */
  private Map<String, Object> addUserInfo(Map<String, Object> claims, URI uri, OIDCTokens tokens)
      throws ParseException {
    HTTPResponse response =
        transport.sendRequest(new UserInfoRequest(uri, tokens.getAccessToken()).toHTTPRequest());
    if (response.getStatusCode() != 200) {
      throw OidcException.ofProviderFailure(
          "the ID token has no claim \"%s\", and %s responded with status %d."
              .formatted(config.groupsClaim(), uri, response.getStatusCode()));
    }
    var mergedClaims = new HashMap<String, Object>(response.getBodyAsJSONObject());
    if (!Objects.equals(mergedClaims.get("sub"), claims.get("sub"))) {
      throw OidcException.ofRejection("userinfo and the ID token have different subjects.");
    }
    if (claims.get("email") instanceof String email && !email.equals(mergedClaims.get("email"))) {
      // The flag applies only to the address in the same response.
      mergedClaims.remove("email_verified");
    }
    mergedClaims.putAll(claims);
    return mergedClaims;
  }

  private static String describeError(@Nullable String code, @Nullable String description) {
    return Objects.requireNonNullElse(code, "no error code")
        + (description == null ? "" : ": " + description);
  }

  private String redactClientSecret(String text) {
    String secret = config.clientSecret().reveal();
    return text.replace(secret, "(secret)")
        .replace(URLEncoder.encode(secret, StandardCharsets.UTF_8), "(secret)");
  }
}
