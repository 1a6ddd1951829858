package dev.belay.server.svix;

import dev.belay.internal.tenant.FieldValidator;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.EndpointStats;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.EndpointService;
import dev.belay.sending.MessageService;
import dev.belay.server.http.Permission;
import dev.belay.server.svix.ResponseSchemas.DeliveryOut;
import dev.belay.server.svix.ResponseSchemas.EndpointOut;
import dev.belay.server.svix.ResponseSchemas.EndpointStatsOut;
import dev.belay.server.svix.ResponseSchemas.MessageOut;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Handles the routes for published messages. */
final class MessageHandlers {
  private static final int MAX_ERASED_MESSAGES = 1000;

  private MessageHandlers() {}

  static SendingResponse listMessages(SendingRequest request) {
    MessageFilter filter = request.parseQuery().toMessageFilter();
    return request
        .parseQuery()
        .createPaginator(false)
        .respond(
            pageRequest -> request.loadMessageService().listMessages(filter, pageRequest),
            TenantMessage::id,
            message -> MessageOut.of(message, filter.withContent()));
  }

  static SendingResponse getMessage(SendingRequest request) {
    TenantMessage message =
        request.loadMessageService().getMessage(request.getPathParameter("msg"));
    boolean withContent = request.parseQuery().shouldIncludeContent();
    return SendingResponse.of(200, MessageOut.of(message, withContent));
  }

  static SendingResponse listEndpointMessages(SendingRequest request) {
    boolean expandedStatuses = request.parseQuery().hasExpandedStatuses();
    MessageFilter filter = request.parseQuery().toMessageFilter();
    return request
        .parseQuery()
        .createPaginator(false)
        .respond(
            pageRequest ->
                request
                    .loadMessageService()
                    .listEndpointDeliveries(request.getPathParameter("ep"), filter, pageRequest),
            delivery -> delivery.message().id(),
            delivery ->
                DeliveryOut.of(
                    MessageOut.of(delivery.message(), filter.withContent()),
                    delivery,
                    expandedStatuses));
  }

  static SendingResponse listMessageEndpoints(SendingRequest request) {
    EndpointService endpoints = request.loadEndpointService();
    boolean expandedStatuses = request.parseQuery().hasExpandedStatuses();
    List<EndpointDelivery> deliveries =
        request.loadMessageService().listMessageDeliveries(request.getPathParameter("msg"));
    return request
        .parseQuery()
        .createPaginator(true)
        .respond(
            pageRequest -> selectPage(deliveries, pageRequest),
            EndpointDelivery::endpointId,
            delivery ->
                DeliveryOut.of(
                    endpoints
                        .findEndpoint(delivery.endpointId())
                        .map(request::describeEndpoint)
                        .orElseGet(() -> describeDeletedEndpoint(request, delivery)),
                    delivery,
                    expandedStatuses));
  }

  /** {@code deliveries} are sorted by endpoint id. */
  private static Page<EndpointDelivery> selectPage(
      List<EndpointDelivery> deliveries, PageRequest pageRequest) {
    pageRequest.validateCursor(
        iterator -> ApplicationHandlers.toUidOrNull(iterator, Endpoint.ID_PREFIX_PATTERN) == null);
    String cursor = pageRequest.cursor();
    Comparator<String> order =
        pageRequest.ascending() ? Comparator.naturalOrder() : Comparator.reverseOrder();
    return Page.createWithExclusiveCursor(
        (pageRequest.ascending() ? deliveries : deliveries.reversed())
            .stream()
                .filter(
                    delivery -> cursor == null || order.compare(delivery.endpointId(), cursor) > 0)
                .toList(),
        pageRequest.limit(),
        EndpointDelivery::endpointId);
  }

  /** Only the id of a deleted endpoint remains, and the URL of its attempts. */
  private static EndpointOut describeDeletedEndpoint(
      SendingRequest request, EndpointDelivery delivery) {
    TenantMessage message = delivery.message();
    String url =
        request
            .loadMessageService()
            .listMessageAttempts(
                message.id(), delivery.endpointId(), MessageFilter.ANY, PageRequest.first(1))
            .data()
            .stream()
            .map(EndpointAttempt::url)
            .findFirst()
            .orElse("");
    return request.describeEndpoint(
        new Endpoint(
            delivery.endpointId(),
            request.loadTenant().id(),
            EndpointSettings.of(url).withDisabled(true),
            null,
            "it was deleted",
            message.timestamp(),
            message.timestamp()));
  }

  static SendingResponse getEndpointStats(SendingRequest request) {
    EndpointStats stats =
        request
            .loadMessageService()
            .computeStats(
                request.getPathParameter("ep"),
                request.parseQuery().getInstant("since"),
                request.parseQuery().getInstant("until"));
    return SendingResponse.of(200, EndpointStatsOut.of(stats));
  }

  /**
   * Responds with an empty object, because the Java SDK parses the body of every response except a
   * 204.
   */
  static SendingResponse resendMessage(SendingRequest request) {
    request
        .loadMessageService()
        .resendMessage(request.getPathParameter("msg"), request.getPathParameter("ep"));
    return SendingResponse.of(202, Map.of());
  }

  static SendingResponse sendExample(SendingRequest request) {
    JsonFields fields = request.parseBody();
    MessageService messages = request.loadMessageService();
    String eventType = fields.requireString("eventType");
    byte[] payload = PublishRequestParser.parse(request.apiRequest().body()).getPayload();
    if (payload != null) {
      // A tenant's token could otherwise have any body signed.
      request.apiRequest().principal().requirePermission(Permission.OPERATE);
    }
    TenantMessage message =
        payload == null
            ? messages.sendExample(
                request.getPathParameter("ep"),
                eventType,
                Objects.requireNonNullElse(fields.getInteger("exampleIndex", null), 0))
            : messages.sendExample(request.getPathParameter("ep"), eventType, payload);

    return SendingResponse.of(202, MessageOut.of(message, true));
  }

  static SendingResponse eraseContent(SendingRequest request) {
    request.loadMessageService().eraseContent(request.getPathParameter("msg"));
    return SendingResponse.NO_CONTENT;
  }

  /** A message whose content is erased already counts as not found, as in Svix. */
  static SendingResponse eraseContents(SendingRequest request) {
    MessageService messages = request.loadMessageService();
    List<String> references = request.parseBody().getStringList("ids", List.of());
    FieldValidator.validateCount("ids", references.size(), MAX_ERASED_MESSAGES);
    var results = new LinkedHashMap<String, String>();
    for (String reference : references) {
      Optional<TenantMessage> message =
          messages.findMessage(reference).filter(found -> !found.isErased());
      message.ifPresent(found -> messages.eraseContent(found.id()));
      results.put(reference, message.isPresent() ? "expunged" : "not-found");
    }
    return SendingResponse.of(200, Map.of("results", results));
  }
}
