package dev.belay.server.portal;

import dev.belay.model.OperationException;
import dev.belay.model.operations.BodyPrefix;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.PortalMessage;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.MessageService;
import dev.belay.sending.PortalReader;
import dev.belay.sending.SendingService;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.FlashMessage;
import dev.belay.server.web.HighlightedBody;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import dev.belay.server.web.PageUrls;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The portal pages that show a tenant's messages and their attempts. */
record MessagePages(SendingService sending) {

  PageResponse listMessages(PageRequestContext request) {
    PortalReader reader = sending.createPortalReader(request.getPortalAccess());
    String searchText = request.findParameter("q");
    MessageState state = MessageState.parseFilter(request);
    PageResponse.Page page =
        PageResponse.ofTemplate("portal/messages")
            .with("state", state)
            .with(
                "messages",
                reader.searchMessages(
                    null, state == null ? null : state.getStatus(), request.parsePagination()));
    try {
      return searchText == null
          ? page
          : new PageResponse.Redirect(PageUrls.forMessage(reader.getMessage(searchText).id()));
    } catch (OperationException exception) {
      return page.withError(exception);
    }
  }

  PageResponse showMessage(PageRequestContext request) {
    PortalReader reader = sending.createPortalReader(request.getPortalAccess());
    PortalMessage portalMessage =
        reader.getMessageWithDeliveries(request.getPathParameter("message"));
    TenantMessage message = portalMessage.message();
    ReadAuditor.replacePathParameter(request.routingContext(), "message", message.id());
    List<EndpointDelivery> deliveries = portalMessage.deliveries();
    byte[] payload = message.payload();
    return PageResponse.ofTemplate("portal/message")
        .with("message", message)
        .with(
            "payload",
            HighlightedBody.of(
                new BodyPrefix(
                    Arrays.copyOf(payload, Math.min(payload.length, HighlightedBody.MAX_BYTES)),
                    payload.length)))
        .with("deliveries", deliveries)
        .with("failureReasons", portalMessage.failureReasons())
        .with("urlsByEndpointId", findEndpointUrls(reader, deliveries))
        .with("attempts", reader.listAttempts(message.id(), request.parsePagination()));
  }

  PageResponse resendMessage(PageRequestContext request) {
    String id =
        sending
            .createPortalReader(request.getPortalAccess())
            .getMessage(request.getPathParameter("message"))
            .id();
    getMessageService(request).resendMessage(id, request.getParameter("endpoint"));
    return FlashMessage.MESSAGE_RESENT.redirectTo(PageUrls.forMessage(id));
  }

  /** Returns the URLs of the deliveries' endpoints by id, omitting deleted endpoints. */
  private static Map<String, String> findEndpointUrls(
      PortalReader reader, List<EndpointDelivery> deliveries) {
    var urlsByEndpointId = new HashMap<String, String>();
    for (EndpointDelivery delivery : deliveries) {
      try {
        Endpoint endpoint = reader.getEndpoint(delivery.endpointId());
        urlsByEndpointId.put(endpoint.id(), DisplayFormat.formatEndpoint(endpoint));
      } catch (OperationException exception) {
        if (exception.getKind() != OperationException.Kind.NOT_FOUND) {
          throw exception;
        }
      }
    }
    return urlsByEndpointId;
  }

  private MessageService getMessageService(PageRequestContext request) {
    return sending.restrictTo(request.getPortalAccess()).messages();
  }
}
