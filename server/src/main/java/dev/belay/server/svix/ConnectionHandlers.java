package dev.belay.server.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.sending.OAuthSettings;
import dev.belay.sending.EndpointOptionService;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Handles the routes for an endpoint's OAuth settings, client certificate and CA. */
final class ConnectionHandlers {
  private static final int DEFAULT_JWT_LIFETIME_SECONDS = 300;
  private static final String PEM_START = "-----BEGIN ";

  record SettingOut(boolean enabled, @Nullable Object config) {}

  record OAuthConfigOut(
      String grantType,
      String authMethod,
      String clientId,
      String tokenUrl,
      List<String> scopes,
      Map<String, String> extraParams,
      Map<String, String> extraHeaders) {
    static OAuthConfigOut of(OAuthSettings settings) {
      return new OAuthConfigOut(
          settings.grantType().getExternalName(),
          settings.authMethod().getExternalName(),
          settings.clientId(),
          settings.tokenUrl(),
          settings.scopes(),
          settings.extraParams(),
          settings.extraHeaders());
    }
  }

  record CertificateAuthorityOut(@Nullable String cert) {}

  private ConnectionHandlers() {}

  static SendingResponse getOAuth(SendingRequest request) {
    Optional<OAuthSettings> settings =
        request.loadOptionService().findOAuth(request.getPathParameter("ep"));
    return SendingResponse.of(
        200, new SettingOut(settings.isPresent(), settings.map(OAuthConfigOut::of).orElse(null)));
  }

  static SendingResponse putOAuth(SendingRequest request) {
    EndpointOptionService options = request.loadOptionService();
    JsonFields fields = request.parseBody();
    JsonFields jwtFields = fields.getObject("jwtParams");
    options.setOAuth(
        request.getPathParameter("ep"),
        new OAuthSettings(
            fields.requireConstant("grantType", OAuthSettings.GrantType.class),
            fields.requireConstant("authMethod", OAuthSettings.AuthMethod.class),
            fields.requireString("tokenUrl").strip(),
            fields.requireString("clientId"),
            fields.getString("clientSecret", null),
            fields.getString("refreshToken", null),
            fields.getStringList("scopes", List.of()),
            fields.getStringMap("extraParams", Map.of()),
            fields.getStringMap("extraHeaders", Map.of()),
            jwtFields == null ? null : parseJwtSettings(jwtFields)));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse deleteOAuth(SendingRequest request) {
    request.loadOptionService().setOAuth(request.getPathParameter("ep"), null);
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse getMtls(SendingRequest request) {
    boolean isEnabled =
        request.loadOptionService().hasClientCertificate(request.getPathParameter("ep"));
    return SendingResponse.of(200, new SettingOut(isEnabled, isEnabled ? Map.of() : null));
  }

  static SendingResponse putMtls(SendingRequest request) {
    request
        .loadOptionService()
        .setClientCertificate(
            request.getPathParameter("ep"), request.parseBody().requireString("identity"));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse deleteMtls(SendingRequest request) {
    request.loadOptionService().setClientCertificate(request.getPathParameter("ep"), null);
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse getCertificateAuthority(SendingRequest request) {
    return SendingResponse.of(
        200,
        new CertificateAuthorityOut(
            request
                .loadOptionService()
                .findCertificateAuthority(request.getPathParameter("ep"))
                .orElse(null)));
  }

  static SendingResponse putCertificateAuthority(SendingRequest request) {
    request
        .loadOptionService()
        .setCertificateAuthority(
            request.getPathParameter("ep"), request.parseBody().getString("cert", null));
    return SendingResponse.NO_CONTENT;
  }

  private static OAuthSettings.JwtSettings parseJwtSettings(JsonFields fields) {
    if (!fields.requireString("signingAlgorithm").equals("RS256")) {
      throw fields.createInvalidFieldException("signingAlgorithm", "must be RS256.");
    }
    return new OAuthSettings.JwtSettings(
        decodeKey(fields),
        fields.getString("secretId", null),
        Objects.requireNonNullElse(
            fields.getInteger("tokenExpirySecs", null), DEFAULT_JWT_LIFETIME_SECONDS));
  }

  /** Svix does not document what the Base64 encodes, so this takes a PEM text or PKCS #8 bytes. */
  private static String decodeKey(JsonFields fields) {
    String text = fields.requireString("secretBase64");
    try {
      String decodedText =
          text.contains(PEM_START) ? text : new String(Base64.getMimeDecoder().decode(text), UTF_8);
      return decodedText.contains(PEM_START)
          ? decodedText
          : "-----BEGIN PRIVATE KEY-----\n" + text + "\n-----END PRIVATE KEY-----\n";
    } catch (IllegalArgumentException _) {
      throw fields.createInvalidFieldException(
          "secretBase64", "must be an RSA private key in Base64.");
    }
  }
}
