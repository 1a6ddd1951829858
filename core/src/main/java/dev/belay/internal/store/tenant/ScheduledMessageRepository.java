package dev.belay.internal.store.tenant;

import dev.belay.internal.event.Route;
import dev.belay.internal.store.delivery.EventRoutes;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.EventId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Routes scheduled messages once they are due. Until then a message has no delivery, so no queue
 * reads it. Every method blocks.
 */
public final class ScheduledMessageRepository {
  private static final int MAX_MESSAGES_PER_STEP = 256;
  private static final int MAX_DELIVERIES_PER_STEP = 2048;

  /** The lock makes a concurrent step on another node skip the rows that this one routes. */
  private static final String SELECT_DUE =
      """
      SELECT e.seq, e.salt, e.tenant, e.type, m.channels, e.received_at
      FROM belay.message_details m JOIN belay.events e ON e.seq = m.seq
      WHERE m.route_at <= ? ORDER BY m.route_at, m.seq LIMIT ? + 0 {lock m}
      """;

  /** Selects a message's endpoints. It runs on the writer's thread. */
  public interface Router {
    List<Route> computeRoutes(
        TenantSubscriptions subscriptions, String type, List<String> channels);
  }

  private record DueMessage(
      EventId id, String tenantId, String type, List<String> channels, Instant publishedAt) {}

  /** The messages that a step has routed, and the queues that got their deliveries. */
  public record RoutedBatch(List<Long> seqs, Set<String> queueNames) {}

  private final StoreContext store;

  ScheduledMessageRepository(StoreContext store) {
    this.store = store;
  }

  public boolean hasDueMessages() {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT seq FROM belay.message_details WHERE route_at <= ? ORDER BY route_at LIMIT 1",
                RowCursor::readLong,
                store.clock().millis()))
        .isPresent();
  }

  /** Routes one batch of due messages, which belong to at most {@code maxTenantCount} tenants. */
  public RoutedBatch routeDueMessages(Router router, int maxTenantCount) {
    return store.commit(sql -> {
      List<DueMessage> dueMessages =
          sql.queryList(
              SELECT_DUE,
              row ->
                  new DueMessage(
                      new EventId(row.readLong(), row.readLong()),
                      row.readString(),
                      row.readString(),
                      ColumnCodec.decodeList(row.readString()),
                      row.readInstant()),
              store.clock().millis(),
              MAX_MESSAGES_PER_STEP);
      List<String> tenantIds =
          dueMessages.stream().map(DueMessage::tenantId).distinct().limit(maxTenantCount).toList();
      dueMessages =
          dueMessages.stream().filter(message -> tenantIds.contains(message.tenantId())).toList();
      Map<String, TenantSubscriptions> subscriptionsByTenant =
          TenantSubscriptions.readByReference(sql, tenantIds);
      var messages = new ArrayList<LateMessageRouter.MessageRoutes>();
      for (int deliveryCount = 0;
          messages.size() < dueMessages.size() && deliveryCount < MAX_DELIVERIES_PER_STEP; ) {
        DueMessage message = dueMessages.get(messages.size());
        TenantSubscriptions subscriptions = subscriptionsByTenant.get(message.tenantId());
        List<Route> routes =
            subscriptions == null
                ? List.of()
                : router.computeRoutes(subscriptions, message.type(), message.channels());
        messages.add(
            new LateMessageRouter.MessageRoutes(
                new EventRoutes(message.id(), message.type(), null, routes),
                message.publishedAt()));
        deliveryCount += routes.size();
      }
      List<Long> seqs = messages.stream().map(message -> message.eventRoutes().id().seq()).toList();
      sql.update("UPDATE belay.message_details SET route_at = NULL WHERE seq {in}", seqs);
      return new RoutedBatch(
          seqs,
          new LateMessageRouter(sql, store).addDeliveries(messages, "its scheduled time has come"));
    });
  }
}
