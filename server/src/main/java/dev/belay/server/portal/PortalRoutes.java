package dev.belay.server.portal;

import static dev.belay.server.http.Permission.PORTAL_CREATE_ATTEMPTS;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_ENDPOINT;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_SECRET;
import static dev.belay.server.http.Permission.PORTAL_MANAGE_TRANSFORMATIONS;
import static dev.belay.server.http.Permission.PORTAL_VIEW;
import static dev.belay.server.http.Permission.PORTAL_VIEW_SECRET;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.config.PortalConfig;
import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.sending.PortalTokenService;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Session;
import dev.belay.server.web.LoginProvider;
import dev.belay.server.web.PageRouteGroup;
import dev.belay.server.web.WebApp;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The routes of the tenant portal, which is served on the public listener. The pages have access
 * only to the sending service, and the tenant comes only from the session, so no URL can reach
 * another tenant's data.
 */
public final class PortalRoutes {
  private static final String ENDPOINT_PATH = "/endpoints/:endpoint";
  private static final int MAX_SCRIPT_REQUESTS = 3;
  private static final int MAX_PENDING_SCRIPT_REQUESTS = 64;

  private PortalRoutes() {}

  /** Uses the portal token as the session token, so both expire or are revoked together. */
  private record PortalLoginProvider(Authenticator authenticator, PortalTokenService tokens)
      implements LoginProvider {
    @Override
    public Optional<String> createSession(RoutingContext context, String token) {
      return findSession(token).map(_ -> token);
    }

    @Override
    public Optional<Session> findSession(String sessionToken) {
      return authenticator.authenticatePortalToken(sessionToken);
    }

    @Override
    public void revokeSession(String sessionToken) {
      tokens.revokeToken(sessionToken);
    }
  }

  public static PageRouteGroup createGroup(
      DefaultSendingService sending,
      Authenticator authenticator,
      ReadAuditor readAuditor,
      Supplier<PortalConfig> config) {
    var loginProvider = new PortalLoginProvider(authenticator, sending.getPortalTokenService());
    var group = new PageRouteGroup(WebApp.PORTAL, loginProvider, sending, readAuditor, config);

    var endpoints = new EndpointPages(sending);
    var forms = new EndpointFormPages(sending);
    group.addGet("/endpoints", PORTAL_VIEW, endpoints::listEndpoints);
    group.addGet("/endpoints/new", PORTAL_MANAGE_ENDPOINT, forms::showCreateForm);
    group.addPost("/endpoints/new", PORTAL_MANAGE_ENDPOINT, forms::createEndpoint);
    group.addGet(ENDPOINT_PATH, PORTAL_VIEW, endpoints::showEndpoint);
    group.addGet(ENDPOINT_PATH + "/secret", PORTAL_VIEW_SECRET, endpoints::showSecret);
    group.addGet(ENDPOINT_PATH + "/edit", PORTAL_MANAGE_ENDPOINT, forms::showEditForm);
    group.addPost(ENDPOINT_PATH + "/edit", PORTAL_MANAGE_ENDPOINT, forms::updateEndpoint);
    group.addPost(
        ENDPOINT_PATH + "/enable",
        PORTAL_MANAGE_ENDPOINT,
        request -> endpoints.setDisabled(request, false));
    group.addPost(
        ENDPOINT_PATH + "/disable",
        PORTAL_MANAGE_ENDPOINT,
        request -> endpoints.setDisabled(request, true));
    group.addPost(ENDPOINT_PATH + "/delete", PORTAL_MANAGE_ENDPOINT, endpoints::deleteEndpoint);
    group.addPost(ENDPOINT_PATH + "/rotate", PORTAL_MANAGE_SECRET, endpoints::rotateSecret);
    group.addPost(ENDPOINT_PATH + "/test", PORTAL_CREATE_ATTEMPTS, endpoints::sendTestMessage);
    group.addPost(ENDPOINT_PATH + "/recover", PORTAL_CREATE_ATTEMPTS, endpoints::recoverMessages);

    var transformations = new TransformationPages(sending);
    // Requests that wait for a script must not fill the queue of the other pages.
    var scriptExecutor =
        new BlockingExecutor("portal-script", MAX_SCRIPT_REQUESTS, MAX_PENDING_SCRIPT_REQUESTS);
    String transformationPath = ENDPOINT_PATH + "/transformation";
    group.addAuditedGet(
        transformationPath,
        PORTAL_MANAGE_TRANSFORMATIONS,
        AuditAction.SECRET_READ,
        transformations::showEditor);
    group.addPost(
        transformationPath,
        PORTAL_MANAGE_TRANSFORMATIONS,
        scriptExecutor,
        transformations::saveTransformation);
    group.addPost(
        transformationPath + "/simulate",
        PORTAL_MANAGE_TRANSFORMATIONS,
        scriptExecutor,
        transformations::runTest);

    var authentication = new AuthenticationPages(sending);
    String authenticationPath = ENDPOINT_PATH + "/authentication";
    group.addAuditedGet(
        authenticationPath,
        PORTAL_MANAGE_ENDPOINT,
        AuditAction.SECRET_READ,
        authentication::showSettings);
    group.addPost(authenticationPath + "/oauth", PORTAL_MANAGE_ENDPOINT, authentication::saveOAuth);
    group.addPost(
        authenticationPath + "/client-certificate",
        PORTAL_MANAGE_ENDPOINT,
        authentication::saveClientCertificate);
    group.addPost(
        authenticationPath + "/certificate-authority",
        PORTAL_MANAGE_ENDPOINT,
        authentication::saveCertificateAuthority);

    var messages = new MessagePages(sending);
    group.addGet("/messages", PORTAL_VIEW, messages::listMessages);
    group.addAuditedGet(
        "/messages/:message", PORTAL_VIEW, AuditAction.BODY_READ, messages::showMessage);
    group.addPost("/messages/:message/resend", PORTAL_CREATE_ATTEMPTS, messages::resendMessage);

    var catalog = new EventCatalogPages(sending);
    group.addGet("/event-types", PORTAL_VIEW, catalog::listEventTypes);
    group.addGet("/event-types/:type", PORTAL_VIEW, catalog::showEventType);
    return group;
  }
}
