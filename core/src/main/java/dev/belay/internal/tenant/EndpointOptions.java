package dev.belay.internal.tenant;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.PemSource;
import dev.belay.internal.destination.TlsSettings;
import dev.belay.model.sending.OAuthSettings;
import dev.belay.model.sending.PollingToken;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The settings that few endpoints have. They are stored as part of {@link EndpointCredentials}.
 *
 * @param oauthRevision a random number that changes whenever a user sets {@code oauth}
 * @param identity the client's certificate chain and private key, in PEM form
 * @param authority the CAs that verify the server, in PEM form
 */
@JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
public record EndpointOptions(
    @JsonProperty("oauth") @Nullable OAuthSettings oauth,
    @JsonProperty("oauthRevision") long oauthRevision,
    @JsonProperty("identity") @Nullable String identity,
    @JsonProperty("authority") @Nullable String authority,
    @JsonProperty("pollingToken") @Nullable StoredToken pollingToken) {
  static final EndpointOptions NONE = new EndpointOptions(null, 0, null, null, null);

  /** The times are in epoch milliseconds. */
  public record StoredToken(
      @JsonProperty("token") String token,
      @JsonProperty("createdAt") long createdAt,
      @JsonProperty("expiresAt") @Nullable Long expiresAt) {
    public PollingToken toPollingToken() {
      return new PollingToken(
          token,
          Instant.ofEpochMilli(createdAt),
          expiresAt == null ? null : Instant.ofEpochMilli(expiresAt));
    }
  }

  public EndpointOptions withOAuth(@Nullable OAuthSettings newOauth, long revision) {
    return new EndpointOptions(newOauth, revision, identity, authority, pollingToken);
  }

  public EndpointOptions withTls(@Nullable String newIdentity, @Nullable String newAuthority) {
    return new EndpointOptions(oauth, oauthRevision, newIdentity, newAuthority, pollingToken);
  }

  public EndpointOptions withPollingToken(StoredToken token) {
    return new EndpointOptions(oauth, oauthRevision, identity, authority, token);
  }

  @Nullable TlsSettings toTlsSettings() {
    return identity == null && authority == null
        ? null
        : new TlsSettings(
            authority == null ? null : new PemSource.Inline("ca", new Secret(authority)),
            identity == null ? null : new PemSource.Inline("certificate", new Secret(identity)),
            null);
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
