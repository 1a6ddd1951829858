package dev.belay.server.portal;

import dev.belay.internal.tenant.EndpointCredentials;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.RedactedHeaders;
import dev.belay.sending.EndpointService;
import dev.belay.sending.SendingService;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.Map;

/** The portal pages where a tenant adds and edits an endpoint. */
record EndpointFormPages(SendingService sending) {
  private static final EndpointSettings EMPTY_SETTINGS = EndpointSettings.of("");
  private static final EndpointForm EMPTY_FORM =
      EndpointForm.of(EMPTY_SETTINGS, NameValueRows.EMPTY);
  private static final String HEADER_LABEL = "header";

  PageResponse.Page showCreateForm(PageRequestContext request) {
    return PageResponse.ofTemplate("portal/endpointForm")
        .with("isPolling", request.isChecked("polling"))
        .with("form", EMPTY_FORM)
        .with("types", loadChoices(request, EMPTY_SETTINGS));
  }

  PageResponse createEndpoint(PageRequestContext request) {
    EndpointForm form = EndpointForm.read(request, EMPTY_FORM);
    try {
      loadChoices(request, EMPTY_SETTINGS).requireSelectable(form.eventTypes());
      EndpointService endpoints = getEndpointService(request);
      EndpointSettings settings = form.applyTo(EMPTY_SETTINGS);
      if (request.isChecked("polling")) {
        return FlashMessage.POLLING_ENDPOINT_ADDED.redirectTo(
            PageUrls.forEndpoint(endpoints.createPollingEndpoint(null, settings).id()));
      }
      Endpoint endpoint =
          endpoints.createEndpoint(
              null, settings, null, form.headers().toMap(HEADER_LABEL, Map.of()));
      return FlashMessage.ENDPOINT_ADDED.redirectTo(PageUrls.forEndpoint(endpoint.id()));
    } catch (OperationException exception) {
      return showCreateForm(request).with("form", form).withError(exception);
    }
  }

  PageResponse.Page showEditForm(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    NameValueRows headers = loadHeaders(request, endpoint);
    return PageResponse.ofTemplate("portal/endpointForm")
        .with("id", endpoint.id())
        .with("isPolling", endpoint.isPolling())
        .with("form", EndpointForm.of(endpoint.settings(), headers))
        .with("types", loadChoices(request, endpoint.settings()))
        .with("version", endpoint.computeVersion())
        .with("headersVersion", headers.computeVersion());
  }

  PageResponse updateEndpoint(PageRequestContext request) {
    Endpoint endpoint = loadEndpoint(request);
    NameValueRows storedHeaders = loadHeaders(request, endpoint);
    EndpointForm form =
        EndpointForm.read(request, EndpointForm.of(endpoint.settings(), storedHeaders));
    boolean changesHeaders = !form.headers().equals(storedHeaders);
    try {
      loadChoices(request, endpoint.settings()).requireSelectable(form.eventTypes());
      if (changesHeaders) {
        validateHeaders(request, form.headers(), storedHeaders);
      }
      EndpointService endpoints = getEndpointService(request);
      endpoints.updateEndpoint(endpoint.id(), request.getParameter("version"), form::applyTo);
      if (changesHeaders) {
        endpoints.updateHeaders(
            endpoint.id(), headers -> form.headers().toMap(HEADER_LABEL, headers));
      }
      return FlashMessage.ENDPOINT_SAVED.redirectTo(PageUrls.forEndpoint(endpoint.id()));
    } catch (OperationException exception) {
      // After a conflict, show the current settings. Otherwise saving again would overwrite the
      // concurrent change.
      PageResponse.Page page =
          exception.getKind() == OperationException.Kind.CONFLICT
              ? showEditForm(request).with("unsavedForm", form)
              : showEditForm(request)
                  .with("form", form)
                  .with("version", request.getParameter("version"))
                  .with("headersVersion", request.getParameter("headers_version"));
      return page.withError(exception);
    }
  }

  /** Headers are saved after the settings, so they are validated before either is saved. */
  private static void validateHeaders(
      PageRequestContext request, NameValueRows headers, NameValueRows storedHeaders) {
    if (!storedHeaders.computeVersion().equals(request.getParameter("headers_version"))) {
      throw OperationException.conflict(
          "The endpoint's headers have changed since it was loaded, so nothing was saved. Review its current settings and save again.");
    }
    EndpointCredentials.of(null, headers.toMap(HEADER_LABEL, Map.of()));
  }

  private NameValueRows loadHeaders(PageRequestContext request, Endpoint endpoint) {
    if (endpoint.isPolling()) {
      return NameValueRows.EMPTY;
    }
    RedactedHeaders headers = getEndpointService(request).getHeaders(endpoint.id());
    return NameValueRows.of(headers.visibleHeaders(), headers.sensitiveNames());
  }

  private EventTypeChoices loadChoices(PageRequestContext request, EndpointSettings settings) {
    return EventTypeChoices.of(sending.createPortalReader(request.getPortalAccess()), settings);
  }

  private Endpoint loadEndpoint(PageRequestContext request) {
    return getEndpointService(request).getEndpoint(request.getPathParameter("endpoint"));
  }

  private EndpointService getEndpointService(PageRequestContext request) {
    return sending.restrictTo(request.getPortalAccess()).endpoints();
  }
}
