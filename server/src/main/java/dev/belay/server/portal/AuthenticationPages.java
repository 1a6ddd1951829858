package dev.belay.server.portal;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.OAuthSettings;
import dev.belay.model.sending.OAuthSettings.AuthMethod;
import dev.belay.model.sending.OAuthSettings.GrantType;
import dev.belay.sending.EndpointOptionService;
import dev.belay.sending.SendingService;
import dev.belay.server.http.Parameters;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The portal page for an endpoint's OAuth 2.0 settings, client certificate and certificate
 * authority. Each of its forms removes its setting if it has {@code remove=true}.
 */
record AuthenticationPages(SendingService sending) {
  private static final int JWT_LIFETIME_SECONDS = 300;
  private static final String PARAMETER = "parameter";

  PageResponse.Page showSettings(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    EndpointOptionService options = getOptions(request);
    Optional<OAuthSettings> oauth = options.findOAuth(endpoint.id());
    return PageResponse.ofTemplate("portal/authentication")
        .with("endpoint", endpoint)
        .with("oauth", oauth.orElse(null))
        .with("parameterRows", NameValueRows.of(getExtraParameters(oauth)))
        .with("hasClientCertificate", options.hasClientCertificate(endpoint.id()))
        .with("authority", options.findCertificateAuthority(endpoint.id()).orElse(null));
  }

  PageResponse saveOAuth(PageRequestContext request) {
    Optional<OAuthSettings> stored = getOptions(request).findOAuth(loadEndpoint(request).id());
    NameValueRows rows =
        NameValueRows.read(request, PARAMETER, NameValueRows.of(getExtraParameters(stored)));
    PageResponse response =
        saveSetting(
            request,
            "oauth",
            id ->
                getOptions(request)
                    .setOAuth(
                        id, request.isChecked("remove") ? null : readOAuth(request, rows, stored)));
    return response instanceof PageResponse.Page page ? page.with("parameterRows", rows) : response;
  }

  PageResponse saveClientCertificate(PageRequestContext request) {
    String pem =
        request.getMultilineParameter("certificate").strip()
            + "\n"
            + request.getMultilineParameter("key").strip();
    return saveSetting(
        request,
        "client-certificate",
        id ->
            getOptions(request).setClientCertificate(id, request.isChecked("remove") ? null : pem));
  }

  PageResponse saveCertificateAuthority(PageRequestContext request) {
    String pem = request.getMultilineParameter("authority").strip();
    return saveSetting(
        request,
        "certificate-authority",
        id ->
            getOptions(request)
                .setCertificateAuthority(id, request.isChecked("remove") ? null : pem));
  }

  /** Calls {@code setter} with the endpoint's id. If it throws, shows the form with its input. */
  private PageResponse saveSetting(
      PageRequestContext request, String formName, Consumer<String> setter) {
    String id = loadEndpoint(request).id();
    try {
      setter.accept(id);
      return FlashMessage.ENDPOINT_SAVED.redirectTo(PageUrls.forEndpoint(id) + "/authentication");
    } catch (OperationException exception) {
      return showSettings(request)
          .with("rejectedForm", formName)
          .with("input", request.parameters())
          .withError(exception);
    }
  }

  /** The form has no field for {@code extraHeaders}, so it keeps the stored ones. */
  private static OAuthSettings readOAuth(
      PageRequestContext request, NameValueRows parameterRows, Optional<OAuthSettings> stored) {
    GrantType grantType = parseChoice(request, "grant_type", GrantType.class);
    AuthMethod authMethod = parseChoice(request, "auth_method", AuthMethod.class);
    return new OAuthSettings(
        grantType,
        authMethod,
        request.getParameter("token_url"),
        request.getParameter("client_id"),
        authMethod == AuthMethod.JWT ? null : request.findParameter("client_secret"),
        grantType == GrantType.REFRESH_TOKEN ? request.findParameter("refresh_token") : null,
        Stream.of(request.getParameter("scopes").split("[,\\s]+"))
            .filter(scope -> !scope.isEmpty())
            .toList(),
        parameterRows.toMap(PARAMETER, getExtraParameters(stored)),
        stored.map(OAuthSettings::extraHeaders).orElse(Map.of()),
        authMethod == AuthMethod.JWT
            ? new OAuthSettings.JwtSettings(
                request.getMultilineParameter("private_key").strip(),
                request.findParameter("key_id"),
                JWT_LIFETIME_SECONDS)
            : null);
  }

  private static <E extends Enum<E> & ExternallyNamed> E parseChoice(
      PageRequestContext request, String name, Class<E> type) {
    return Parameters.parseValue(
        name,
        request.getParameter(name),
        "one of the form's choices",
        text -> ExternallyNamed.findConstant(type, text));
  }

  private static Map<String, String> getExtraParameters(Optional<OAuthSettings> oauth) {
    return oauth.map(OAuthSettings::extraParams).orElse(Map.of());
  }

  private Endpoint loadEndpoint(PageRequestContext request) {
    return sending
        .createPortalReader(request.getPortalAccess())
        .getEndpoint(request.getPathParameter("endpoint"));
  }

  private EndpointOptionService getOptions(PageRequestContext request) {
    return sending.getEndpointOptionService(request.getPortalAccess().tenant());
  }
}
