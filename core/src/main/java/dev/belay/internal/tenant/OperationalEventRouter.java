package dev.belay.internal.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.InternalEventFactory;
import dev.belay.internal.event.OperationalEvents;
import dev.belay.internal.event.Route;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.tenant.OperationalEvent;
import dev.belay.internal.store.tenant.OperationalEventWriter;
import dev.belay.internal.store.tenant.TenantSubscriptions;
import dev.belay.model.Event;
import dev.belay.model.MessageIds;
import dev.belay.model.sending.SendingTask;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Creates the events for the operational endpoints and for the destinations in {@code
 * outbound.notify}. Each has the fields of Svix's operational webhook of the same type.
 *
 * @param routeResolver returns an event's routes to the named destinations
 */
public record OperationalEventRouter(
    SendingContext context, BiFunction<Event, List<String>, List<Route>> routeResolver)
    implements OperationalEventWriter.Router {
  /** A delivery's result is written again if the acknowledgement of its commit was lost. */
  private static final Duration DEDUPE_WINDOW = Duration.ofDays(1);

  private static final byte[] CONSTANT_FINGERPRINT = new byte[Long.BYTES];

  @Override
  public boolean hasDestinations() {
    return !context.config().get().operationalEventDestinations().isEmpty();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Polling recovers from a lost signal.
  public void wakeQueue(String queueName) {
    context.dispatcher().sendSignal(Cluster.Signal.WAKE, queueName);
  }

  /**
   * A destination without {@code types} gets only the events that report undelivered messages. An
   * automatic disabling is stored even with no receiver, because an alert counts those.
   */
  @Override
  public Optional<IncomingEvent> routeEvent(
      OperationalEvent change, List<TenantSubscriptions.Subscription> endpoints, Instant now) {
    boolean isAutomaticDisabling =
        change instanceof OperationalEvent.EndpointChanged endpointChange
            && endpointChange.failingSince() != null;
    SendingConfig config = context.config().get();
    List<String> destinations =
        isAutomaticDisabling || change.type() == OperationalEvent.Type.ATTEMPT_EXHAUSTED
            ? config.operationalEventDestinations()
            : config.typedEventDestinations();
    if (isReportedAsDisabling(change)
        || (destinations.isEmpty() && endpoints.isEmpty() && !isAutomaticDisabling)) {
      return Optional.empty();
    }
    Event event = createEvent(change, now);
    var routes = new ArrayList<>(routeResolver.apply(event, destinations));
    for (TenantSubscriptions.Subscription endpoint : endpoints) {
      if (endpoint.types().isEmpty() || endpoint.types().contains(event.type())) {
        routes.add(new Route(endpoint.queueName(), event.key(), null, null));
      }
    }
    return routes.isEmpty() && !isAutomaticDisabling
        ? Optional.empty()
        : Optional.of(
            InternalEventFactory.createIncomingEvent(event, createDedupeKeys(change, now), routes));
  }

  /** A 410 that disables the endpoint causes {@code endpoint.disabled} instead. */
  private static boolean isReportedAsDisabling(OperationalEvent change) {
    return change instanceof OperationalEvent.DeliveryChanged delivery
        && delivery.lastAttempt() != null
        && EndpointAutoDisabler.shouldDisableEndpoint(
            delivery.lastAttempt().statusCode(), delivery.replayCount());
  }

  private static List<DedupeKey> createDedupeKeys(OperationalEvent change, Instant now) {
    return change instanceof OperationalEvent.DeliveryChanged delivery
        ? List.of(
            DedupeKey.of(
                DedupeKey.Role.IDENTITY,
                CONSTANT_FINGERPRINT,
                now.plus(DEDUPE_WINDOW),
                OperationalEvents.SOURCE,
                delivery.id().toString(),
                Integer.toString(delivery.replayCount()),
                change.type().getExternalName()))
        : List.of();
  }

  /** The events about one endpoint have its id as their ordering key. */
  private static Event createEvent(OperationalEvent change, Instant now) {
    String type = change.type().getExternalName();
    ObjectNode body =
        JsonMapper.shared().createObjectNode().put("type", type).put("timestamp", now.toString());
    ObjectNode data = body.putObject("data");
    switch (change) {
      case OperationalEvent.EndpointChanged endpointChange ->
          describeEndpoint(endpointChange, data);
      case OperationalEvent.DeliveryChanged delivery -> describeDelivery(delivery, data);
      case OperationalEvent.TaskFinished(SendingTask task) ->
          data.put("taskId", task.id())
              .put("task", task.kind().getExternalName())
              .put("status", "finished")
              // Svix's documents have both spellings.
              .putObject("data")
              .put("messagesSent", task.messageCount())
              .put("messages_sent", task.messageCount());
    }
    return InternalEventFactory.createBuilder(
            OperationalEvents.SOURCE,
            now,
            InternalEventFactory.createJsonPayload(body.toString().getBytes(UTF_8)))
        .type(type)
        .key(data.path("endpointId").asString(null))
        .build();
  }

  private static void describeEndpoint(OperationalEvent.EndpointChanged change, ObjectNode data) {
    data.put("appId", change.tenant().id())
        .put("appUid", change.tenant().settings().uid())
        .put("endpointId", change.endpoint().id())
        .put("endpointUid", change.endpoint().settings().uid());
    if (change.failingSince() != null) {
      data.put("failSince", change.failingSince().toString())
          .put("trigger", "automatic")
          .put("reason", change.endpoint().disabledReason());
    } else if (change.type() == OperationalEvent.Type.ENDPOINT_DISABLED) {
      data.put("trigger", "manual");
    }
  }

  private static void describeDelivery(OperationalEvent.DeliveryChanged delivery, ObjectNode data) {
    data.put("appId", delivery.endpoint().getTenantId())
        .put("appUid", delivery.tenantUid())
        .put("endpointId", delivery.endpoint().getEndpointId())
        .put("msgId", MessageIds.format(delivery.id().event()))
        .put("msgEventId", delivery.eventId());
    if (delivery.reason() != null) {
      data.put("reason", delivery.reason());
    }
    OperationalEvent.LastAttempt attempt = delivery.lastAttempt();
    if (attempt == null) {
      data.putNull("lastAttempt");
    } else {
      data.putObject("lastAttempt")
          .put("id", attempt.id().toString())
          .put("responseStatusCode", attempt.statusCode())
          .put("timestamp", attempt.startedAt().toString());
    }
  }
}
