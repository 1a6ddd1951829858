package dev.belay.server.portal;

import dev.belay.internal.sending.DefaultSendingService;
import dev.belay.model.Page;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.EndpointService;
import dev.belay.sending.MessageService;
import dev.belay.sending.PollingService;
import dev.belay.sending.PortalReader;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import dev.belay.server.web.WebApp;
import java.time.Duration;
import java.util.List;

/** The portal pages where a tenant manages its endpoints and their signing secrets. */
record EndpointPages(DefaultSendingService sending) {
  private static final Duration ROTATION_OVERLAP = Duration.ofHours(24);

  PageResponse listEndpoints(PageRequestContext request) {
    Page<Endpoint> endpoints = createPortalReader(request).listEndpoints(request.parsePagination());
    return PageResponse.ofTemplate("portal/endpoints")
        .with("endpoints", endpoints)
        .with("failures", sending.getTenantHealthSearch().readFailures(endpoints.data()));
  }

  PageResponse.Page showEndpoint(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    PortalReader reader = createPortalReader(request);
    MessageState state = MessageState.parseFilter(request);
    return PageResponse.ofTemplate("portal/endpoint")
        .with("endpoint", endpoint)
        .with(
            "pollingUrl",
            endpoint.isPolling() ? getPollingService(request).getUrl(endpoint.id()) : null)
        .with("health", reader.getEndpointHealth(endpoint.id()))
        .with(
            "testableTypes", EventTypeChoices.of(reader, endpoint.settings()).listSubscribedNames())
        .with("state", state)
        .with(
            "messages",
            reader.searchMessages(
                endpoint.id(),
                state == null ? null : state.getStatus(),
                request.parsePagination()));
  }

  /** Shows the signing secret, or the token of a polling endpoint. */
  PageResponse showSecret(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    return showEndpoint(request)
        .with(
            "secret",
            endpoint.isPolling()
                ? getPollingService(request).getToken(endpoint.id()).token()
                : getEndpointService(request).getSecret(endpoint.id()));
  }

  PageResponse setDisabled(PageRequestContext request, boolean disabled) {
    Endpoint endpoint =
        getEndpointService(request)
            .updateEndpoint(
                request.getPathParameter("endpoint"), settings -> settings.withDisabled(disabled));
    return FlashMessage.ENDPOINT_SAVED.redirectTo(PageUrls.forEndpoint(endpoint.id()));
  }

  PageResponse deleteEndpoint(PageRequestContext request) {
    getEndpointService(request).deleteEndpoint(request.getPathParameter("endpoint"));
    return FlashMessage.ENDPOINT_DELETED.redirectTo(WebApp.PORTAL.getHomePath());
  }

  /** Rotates the signing secret, or the token of a polling endpoint. */
  PageResponse rotateSecret(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    boolean isImmediate = request.isChecked("immediate");
    Duration overlap = isImmediate ? Duration.ZERO : ROTATION_OVERLAP;
    FlashMessage result;
    if (endpoint.isPolling()) {
      getPollingService(request).rotateToken(endpoint.id(), null, null, overlap);
      result = isImmediate ? FlashMessage.TOKEN_REPLACED : FlashMessage.TOKEN_ROTATED;
    } else {
      getEndpointService(request).rotateSecret(endpoint.id(), null, overlap);
      result = isImmediate ? FlashMessage.SECRET_REPLACED : FlashMessage.SECRET_ROTATED;
    }
    boolean canViewSecret = request.getPortalAccess().hasPermission(PortalPermission.VIEW_SECRET);
    return result.redirectTo(
        PageUrls.forEndpoint(endpoint.id()) + (canViewSecret ? "/secret" : ""));
  }

  PageResponse sendTestMessage(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    String type = request.findParameter("type");
    TenantMessage message;
    if (type == null) {
      message = getMessageService(request).sendTestMessage(endpoint.id());
    } else {
      EventTypeChoices.of(createPortalReader(request), endpoint.settings())
          .requireSelectable(List.of(type));
      message = getMessageService(request).sendExample(endpoint.id(), type, 0);
    }
    return FlashMessage.TEST_MESSAGE_QUEUED.redirectTo(PageUrls.forMessage(message.id()));
  }

  PageResponse recoverMessages(PageRequestContext request) {
    String id = loadEndpoint(request).id();
    long messageCount = getMessageService(request).recoverAllMessages(id).messageCount();
    return (messageCount == 0 ? FlashMessage.NOTHING_TO_RECOVER : FlashMessage.RECOVERY_STARTED)
        .redirectTo(PageUrls.forEndpoint(id), messageCount);
  }

  private MessageService getMessageService(PageRequestContext request) {
    return sending.restrictTo(request.getPortalAccess()).messages();
  }

  private PollingService getPollingService(PageRequestContext request) {
    return sending.getPollingService(request.getPortalAccess().tenant());
  }

  private Endpoint loadEndpoint(PageRequestContext request) {
    return createPortalReader(request).getEndpoint(request.getPathParameter("endpoint"));
  }

  private PortalReader createPortalReader(PageRequestContext request) {
    return sending.createPortalReader(request.getPortalAccess());
  }

  private EndpointService getEndpointService(PageRequestContext request) {
    return sending.restrictTo(request.getPortalAccess()).endpoints();
  }
}
