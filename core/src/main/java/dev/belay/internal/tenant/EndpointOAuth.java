package dev.belay.internal.tenant;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.ClientAssertion;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.OAuth2Settings;
import dev.belay.model.Headers;
import dev.belay.model.OperationException;
import dev.belay.model.sending.OAuthSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Validates an endpoint's OAuth settings, and converts them for the HTTP transport. */
public final class EndpointOAuth {
  private static final int MAX_SECRET_LENGTH = 16 << 10;
  private static final int MAX_PARAMETERS_LENGTH = 4096;
  private static final Duration MAX_JWT_LIFETIME = Duration.ofDays(1);

  private static final Set<String> RESERVED_PARAMETERS =
      Set.of(
          "grant_type",
          "client_id",
          "client_secret",
          "client_assertion",
          "client_assertion_type",
          "refresh_token");

  /** A new {@code revision} makes the transport drop its access token. */
  private record StoredRefreshToken(EndpointCredentialStore store, String endpointId, long revision)
      implements OAuth2Settings.RefreshTokenStore {
    @Override
    public Secret loadToken() {
      EndpointOptions options = store.loadCredentials(endpointId).getOptions();
      // The token of newer settings must not reach the token URL of these.
      if (options.oauthRevision() != revision) {
        throw new IllegalStateException("The endpoint's OAuth settings have changed");
      }
      return new Secret(requireNonNull(requireNonNull(options.oauth()).refreshToken()));
    }

    @Override
    public void replaceToken(Secret expected, Secret newToken) {
      store.updateSilently(
          endpointId,
          credentials ->
              credentials.withOptions(options ->
                  options.oauth() != null
                          && options.oauthRevision() == revision
                          && expected.reveal().equals(options.oauth().refreshToken())
                      ? options.withOAuth(
                          options.oauth().withRefreshToken(newToken.reveal()), revision)
                      : options));
    }
  }

  private EndpointOAuth() {}

  public static void validateSettings(OAuthSettings settings, SendingConfig config, Instant now) {
    config.validateUrl("tokenUrl", settings.tokenUrl());
    HttpUrl tokenUrl = HttpUrl.parse(settings.tokenUrl());
    if (tokenUrl.credentials() != null) {
      throw OperationException.invalidField(
          "tokenUrl", "cannot have a user name or password. Use clientId and clientSecret.");
    }
    requireText("clientId", settings.clientId());
    if (settings.grantType() == OAuthSettings.GrantType.REFRESH_TOKEN) {
      requireText("refreshToken", settings.refreshToken());
    }
    if (settings.authMethod() == OAuthSettings.AuthMethod.JWT) {
      validateJwt(settings, tokenUrl, now);
    } else {
      requireText("clientSecret", settings.clientSecret());
    }
    FieldValidator.validateLength(
        "scopes", String.join(" ", settings.scopes()), MAX_PARAMETERS_LENGTH);
    FieldValidator.validateTotalLength(
        "extraParams", settings.extraParams(), MAX_PARAMETERS_LENGTH);
    for (String name : settings.extraParams().keySet()) {
      if (RESERVED_PARAMETERS.contains(name)
          || (name.equals("scope") && !settings.scopes().isEmpty())) {
        throw OperationException.invalidField(
            "extraParams", "has " + name + ", which Belay sets itself.");
      }
    }
    FieldValidator.validateHeaders("extraHeaders", settings.extraHeaders(), Map.of());
    if (!settings.extraHeaders().values().stream().allMatch(US_ASCII.newEncoder()::canEncode)) {
      throw OperationException.invalidField("extraHeaders", "must have only ASCII values.");
    }
  }

  /** Returns null if {@code options} has no OAuth settings. */
  static @Nullable OAuth2Settings toTransportSettings(
      EndpointOptions options, EndpointCredentialStore store, String endpointId) {
    OAuthSettings settings = options.oauth();
    return settings == null
        ? null
        : new OAuth2Settings(
            HttpUrl.parseStored(settings.tokenUrl()),
            settings.clientId(),
            new Secret(Objects.requireNonNullElse(settings.clientSecret(), "")),
            settings.scopes(),
            null,
            switch (settings.authMethod()) {
              case BASIC -> OAuth2Settings.ClientAuthentication.BASIC;
              case POST -> OAuth2Settings.ClientAuthentication.BODY;
              case JWT -> OAuth2Settings.ClientAuthentication.JWT;
            },
            settings.authMethod() == OAuthSettings.AuthMethod.JWT
                ? toAssertion(requireNonNull(settings.jwt()))
                : null,
            settings.grantType() == OAuthSettings.GrantType.REFRESH_TOKEN
                ? new StoredRefreshToken(store, endpointId, options.oauthRevision())
                : null,
            settings.extraParams(),
            Headers.copyOf(settings.extraHeaders().entrySet()));
  }

  private static void validateJwt(OAuthSettings settings, HttpUrl tokenUrl, Instant now) {
    OAuthSettings.JwtSettings jwt = settings.jwt();
    if (jwt == null) {
      throw OperationException.invalidField(
          "jwtParams", "is required with the authMethod clientSecretJwt.");
    }
    requireText("jwtParams.secretBase64", jwt.privateKey());
    FieldValidator.validateLength(
        "jwtParams.secretId", jwt.keyId(), FieldValidator.MAX_NAME_LENGTH * 2);
    FieldValidator.validateDuration(
        "jwtParams.tokenExpirySecs",
        Duration.ofSeconds(jwt.lifetimeSeconds()),
        Duration.ofSeconds(1),
        MAX_JWT_LIFETIME);
    try {
      var _ = toAssertion(jwt).signToken(settings.clientId(), tokenUrl, now);
    } catch (IllegalArgumentException exception) {
      throw OperationException.invalidField(
          "jwtParams.secretBase64", "cannot be used: " + exception.getMessage());
    }
  }

  private static ClientAssertion toAssertion(OAuthSettings.JwtSettings jwt) {
    return new ClientAssertion(new Secret(jwt.privateKey()), jwt.keyId(), jwt.lifetimeSeconds());
  }

  private static void requireText(String field, @Nullable String text) {
    if (text == null || text.isBlank()) {
      throw OperationException.invalidField(field, "is required.");
    }
    FieldValidator.validateLength(field, text, MAX_SECRET_LENGTH);
  }
}
