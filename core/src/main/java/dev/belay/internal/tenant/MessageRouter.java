package dev.belay.internal.tenant;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.InternalEventFactory;
import dev.belay.internal.event.ReasonCode;
import dev.belay.internal.event.Route;
import dev.belay.internal.store.tenant.TenantSubscriptions;
import dev.belay.internal.store.tenant.TenantSubscriptions.Subscription;
import dev.belay.model.Event;
import dev.belay.model.Payload;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Converts a publish request to an event with a route to each endpoint that subscribes to the
 * message.
 */
final class MessageRouter {
  /**
   * The reason recorded for a delivery that is discarded on creation because its endpoint is
   * disabled. Retention deletes such a delivery, unlike a dead letter, so an abandoned endpoint
   * cannot fill the disk. Until then the delivery can be recovered.
   */
  static final String MISSED_REASON = "the endpoint was disabled when the message came";

  /**
   * The dead letter reason of a message with an ordering key that was published while its endpoint
   * was disabled. The delivery stays a dead letter, and blocks its ordering key, until it is
   * recovered or the retention period ends.
   */
  private static final String MISSED_WITH_ORDERING_KEY_REASON = "missed-while-disabled";

  private MessageRouter() {}

  static IncomingEvent createEvent(TenantSubscriptions subscriptions, PublishRequest request) {
    String tenantId = subscriptions.tenantId();
    NewMessage message = request.message();
    Instant routeAt = request.findRouteTime();
    List<Route> routes =
        routeAt != null
            ? List.of()
            : computeRoutes(
                subscriptions,
                subscription ->
                    request.targetQueueName() == null
                        ? isSubscribed(subscription, message.type(), message.channels())
                        : subscription.queueName().equals(request.targetQueueName()),
                message.orderingKey(),
                request.holdsOrderingKey());
    Payload payload = InternalEventFactory.createJsonPayload(message.payload());
    if (request.targetQueueName() != null) {
      payload =
          new Payload(
              payload.method(),
              payload.query(),
              payload.headers().with(TenantMessage.TEST_HEADER, "true"),
              payload.body());
    }
    Event event =
        Event.builder(TenantMessage.SOURCE, request.publishedAt(), payload)
            .tenant(tenantId)
            .type(message.type())
            .key(message.orderingKey())
            .providerEventId(message.eventId())
            .traceparent(request.traceparent())
            .build();
    return new IncomingEvent(
        event,
        request.payloadSha256(),
        request.dedupeKeyProvider().createKeys(tenantId),
        routes,
        routeAt == null ? null : "scheduled for " + routeAt);
  }

  /** Returns the routes of a scheduled message, which has no ordering key. */
  static List<Route> computeScheduledRoutes(
      TenantSubscriptions subscriptions, String type, List<String> channels) {
    return computeRoutes(
        subscriptions, subscription -> isSubscribed(subscription, type, channels), null, false);
  }

  private static List<Route> computeRoutes(
      TenantSubscriptions subscriptions,
      Predicate<Subscription> isRecipient,
      @Nullable String orderingKey,
      boolean holdsKey) {
    var routes = new ArrayList<Route>(2);
    for (Subscription subscription : subscriptions.subscriptions()) {
      if (isRecipient.test(subscription)) {
        routes.add(
            subscription.disabled()
                ? createDisabledEndpointRoute(
                    subscription.queueName(), holdsKey ? orderingKey : null)
                : new Route(subscription.queueName(), orderingKey, null, null));
      }
    }
    return routes;
  }

  private static boolean isSubscribed(
      Subscription subscription, String type, List<String> channels) {
    return (subscription.types().isEmpty() || subscription.types().contains(type))
        && (subscription.channels().isEmpty()
            || !Collections.disjoint(subscription.channels(), channels));
  }

  private static Route createDisabledEndpointRoute(String queueName, @Nullable String key) {
    return key == null
        ? new Route(queueName, null, null, MISSED_REASON, ReasonCode.ENDPOINT_DISABLED)
        : new Route(
            queueName,
            key,
            null,
            MISSED_WITH_ORDERING_KEY_REASON,
            ReasonCode.ENDPOINT_DISABLED_HOLDING_KEY);
  }
}
