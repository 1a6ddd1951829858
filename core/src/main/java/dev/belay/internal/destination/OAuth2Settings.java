package dev.belay.internal.destination;

import dev.belay.internal.crypto.Secret;
import dev.belay.model.Headers;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of an OAuth 2.0 token request.
 *
 * @param assertion set if {@code clientAuthentication} is {@code JWT}
 * @param refreshTokenStore null for the client credentials grant
 */
public record OAuth2Settings(
    HttpUrl tokenUrl,
    String clientId,
    Secret clientSecret,
    List<String> scopes,
    @Nullable String audience,
    ClientAuthentication clientAuthentication,
    @Nullable ClientAssertion assertion,
    @Nullable RefreshTokenStore refreshTokenStore,
    Map<String, String> extraParameters,
    Headers extraHeaders) {
  public enum ClientAuthentication {
    /** Whichever of the next two the token server accepts. */
    BASIC_OR_BODY,
    BASIC,
    BODY,
    JWT
  }

  /** Holds a refresh token, which a server may replace at each use. Both methods block. */
  public interface RefreshTokenStore {
    Secret loadToken();

    /** Does nothing unless the stored token is {@code expected}. */
    void replaceToken(Secret expected, Secret newToken);
  }

  /** Creates the settings of a client credentials grant. */
  public OAuth2Settings(
      HttpUrl tokenUrl,
      String clientId,
      Secret clientSecret,
      List<String> scopes,
      @Nullable String audience) {
    this(
        tokenUrl,
        clientId,
        clientSecret,
        scopes,
        audience,
        ClientAuthentication.BASIC_OR_BODY,
        null,
        null,
        Map.of(),
        Headers.NONE);
  }
}
