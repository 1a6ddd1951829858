package dev.belay.model.sending;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.belay.model.ExternallyNamed;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How Belay gets the OAuth 2.0 access token that it sends to an endpoint.
 *
 * @param tokenUrl must pass the address policy, like the endpoint's URL
 * @param clientSecret required unless {@code authMethod} is {@code JWT}
 * @param refreshToken required if {@code grantType} is {@code REFRESH_TOKEN}
 * @param extraParams further fields of the token request, such as {@code audience}
 * @param extraHeaders further headers of the token request
 * @param jwt required if {@code authMethod} is {@code JWT}
 */
public record OAuthSettings(
    @JsonProperty("grantType") GrantType grantType,
    @JsonProperty("authMethod") AuthMethod authMethod,
    @JsonProperty("tokenUrl") String tokenUrl,
    @JsonProperty("clientId") String clientId,
    @JsonProperty("clientSecret") @Nullable String clientSecret,
    @JsonProperty("refreshToken") @Nullable String refreshToken,
    @JsonProperty("scopes") List<String> scopes,
    @JsonProperty("extraParams") Map<String, String> extraParams,
    @JsonProperty("extraHeaders") Map<String, String> extraHeaders,
    @JsonProperty("jwt") @Nullable JwtSettings jwt) {
  /** The grant with which tokens are requested. */
  public enum GrantType implements ExternallyNamed {
    /** RFC 6749, section 4.4. */
    CLIENT_CREDENTIALS("clientCredentials"),
    /** RFC 6749, section 6. Belay stores each new refresh token that the server returns. */
    REFRESH_TOKEN("refreshToken");

    private final String externalName;

    GrantType(String externalName) {
      this.externalName = externalName;
    }

    @JsonValue
    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /** How the client authenticates to the token server. */
  public enum AuthMethod implements ExternallyNamed {
    /** The secret is in the Authorization header. */
    BASIC("clientSecretBasic"),
    /** The secret is in the body. */
    POST("clientSecretPost"),
    /** A JWT that is signed with RS256, as in RFC 7523. */
    JWT("clientSecretJwt");

    private final String externalName;

    AuthMethod(String externalName) {
      this.externalName = externalName;
    }

    @JsonValue
    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /**
   * The settings of the client's JWT.
   *
   * @param privateKey an RSA key in PEM form
   * @param keyId the {@code kid} header
   */
  public record JwtSettings(
      @JsonProperty("privateKey") String privateKey,
      @JsonProperty("keyId") @Nullable String keyId,
      @JsonProperty("lifetimeSeconds") int lifetimeSeconds) {
    @Override
    public String toString() {
      return "(secret)";
    }
  }

  /** Returns the settings of a client credentials grant with Basic authentication. */
  public static OAuthSettings ofClientCredentials(
      String tokenUrl, String clientId, String clientSecret, List<String> scopes) {
    return new OAuthSettings(
        GrantType.CLIENT_CREDENTIALS,
        AuthMethod.BASIC,
        tokenUrl,
        clientId,
        clientSecret,
        null,
        scopes,
        Map.of(),
        Map.of(),
        null);
  }

  /** Returns a copy with {@code newToken} as its refresh token. */
  public OAuthSettings withRefreshToken(String newToken) {
    return new OAuthSettings(
        grantType,
        authMethod,
        tokenUrl,
        clientId,
        clientSecret,
        newToken,
        scopes,
        extraParams,
        extraHeaders,
        jwt);
  }

  /** Returns a copy without the client secret, the refresh token and the JWT's settings. */
  public OAuthSettings omitSecrets() {
    return new OAuthSettings(
        grantType,
        authMethod,
        tokenUrl,
        clientId,
        null,
        null,
        scopes,
        extraParams,
        extraHeaders,
        null);
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
