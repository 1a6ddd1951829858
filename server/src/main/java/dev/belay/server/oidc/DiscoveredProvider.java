package dev.belay.server.oidc;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jwt.JWT;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.claims.IDTokenClaimsSet;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.server.config.OidcConfig;
import java.net.MalformedURLException;
import java.net.URI;
import java.util.HashSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An identity provider's validated metadata, and the validator of its ID tokens. */
record DiscoveredProvider(OIDCProviderMetadata metadata, IDTokenValidator validator) {
  /** Downloads the discovery document. The keys are downloaded with the first ID token. */
  static DiscoveredProvider download(OidcConfig config, OidcTransport transport) {
    String url = config.issuer() + OidcConfig.DISCOVERY_PATH;
    try {
      var document = JSONObjectUtils.parse(transport.downloadText(URI.create(url)));
      // Checked first, because the parser rejects Entra ID's multi-tenant issuer with {tenantid}.
      requireIssuer(JSONObjectUtils.getString(document, "issuer"), config.issuer());
      var metadata = OIDCProviderMetadata.parse(document);
      validateEndpoints(metadata);
      return new DiscoveredProvider(metadata, createValidator(metadata, config, transport));
    } catch (ParseException | MalformedURLException | IllegalArgumentException exception) {
      throw OidcException.ofProviderFailure(
          "%s is not an OpenID Connect discovery document (%s). Check admin.oidc.issuer."
              .formatted(url, exception.getMessage()));
    }
  }

  /** Checks the signature, issuer, audience, expiry and nonce, and returns the claims. */
  Map<String, Object> validateIdToken(JWT idToken, String expectedNonce) {
    try {
      IDTokenClaimsSet claims = validator.validate(idToken, new Nonce(expectedNonce));
      String authorizedParty = claims.getStringClaim("azp");
      if (authorizedParty != null && !authorizedParty.equals(validator.getClientID().getValue())) {
        throw new BadJOSEException("Unexpected JWT authorized party: " + authorizedParty);
      }
      return claims.toJSONObject();
    } catch (BadJOSEException exception) {
      throw OidcException.ofRejection(
          "the ID token is invalid (%s).".formatted(exception.getMessage()));
    } catch (JOSEException exception) {
      throw OidcException.ofProviderFailure(
          "the ID token could not be verified (%s).".formatted(exception.getMessage()));
    }
  }

  private static void requireIssuer(String issuer, String expectedIssuer) {
    if (!OidcConfig.normalizeIssuer(issuer).equals(expectedIssuer)) {
      throw OidcException.ofProviderFailure(
          "admin.oidc.issuer is %s, but the provider's issuer is %s. They must be the same."
              .formatted(expectedIssuer, issuer));
    }
  }

  private static void validateEndpoints(OIDCProviderMetadata metadata) {
    requireSecureEndpoint("authorization_endpoint", metadata.getAuthorizationEndpointURI());
    requireSecureEndpoint("token_endpoint", metadata.getTokenEndpointURI());
    requireSecureEndpoint("jwks_uri", metadata.getJWKSetURI());
    if (metadata.getUserInfoEndpointURI() != null) {
      requireSecureEndpoint("userinfo_endpoint", metadata.getUserInfoEndpointURI());
    }
  }

  private static void requireSecureEndpoint(String name, @Nullable URI uri) {
    boolean isSecure =
        uri != null
            && uri.getHost() != null
            && ("https".equals(uri.getScheme())
                || ("http".equals(uri.getScheme()) && HttpUrl.isLoopbackHost(uri.getHost())));
    if (!isSecure) {
      throw OidcException.ofProviderFailure(
          "the provider's %s is %s, but must be an https:// URL."
              .formatted(name, uri == null ? "missing" : uri));
    }
  }

  private static IDTokenValidator createValidator(
      OIDCProviderMetadata metadata, OidcConfig config, OidcTransport transport)
      throws MalformedURLException {
    URI keysUri = metadata.getJWKSetURI();
    // An unknown key id reloads the keys at once. That needs no rate limit, because ID tokens come
    // only from the provider's token endpoint.
    JWKSource<SecurityContext> keySource =
        JWKSourceBuilder.create(
                keysUri.toURL(), _ -> new Resource(transport.downloadText(keysUri), null))
            .refreshAheadCache(false)
            .rateLimited(false)
            .build();
    var algorithms = new HashSet<JWSAlgorithm>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(JWSAlgorithm.Family.EC);
    return new IDTokenValidator(
        metadata.getIssuer(),
        new ClientID(config.clientId()),
        new JWSVerificationKeySelector<>(algorithms, keySource),
        null);
  }
}
