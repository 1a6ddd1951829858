package dev.belay.internal.store.tenant;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.ingest.EventInsertBatch;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores operational events in the caller's transaction, so that a crash cannot lose one. */
public final class OperationalEventWriter {
  /** Routes operational events. It runs on the writer's thread, so no method may block. */
  public interface Router {
    boolean hasDestinations();

    /**
     * Returns empty if {@code event} is not to be stored. {@code endpoints} are the enabled ones.
     */
    Optional<IncomingEvent> routeEvent(
        OperationalEvent event, List<TenantSubscriptions.Subscription> endpoints, Instant now);

    /**
     * Is called before the commit. A claim on this node follows that commit, and another node finds
     * the delivery by polling if its claim comes first.
     */
    void wakeQueue(String queueName);
  }

  private final StoreContext store;
  private volatile @Nullable Router router;

  OperationalEventWriter(StoreContext store) {
    this.store = store;
  }

  void setRouter(Router newRouter) {
    router = newRouter;
  }

  boolean hasReceivers(SqlConnection sql) throws SQLException {
    Router currentRouter = router;
    return currentRouter != null
        && (currentRouter.hasDestinations() || !readEndpoints(sql).isEmpty());
  }

  public void storeEvent(SqlConnection sql, OperationalEvent event) throws SQLException {
    storeEvents(sql, List.of(event));
  }

  void storeEvents(SqlConnection sql, List<? extends OperationalEvent> events) throws SQLException {
    Router currentRouter = router;
    if (currentRouter == null || events.isEmpty()) {
      return;
    }
    Instant now = Instant.ofEpochMilli(store.clock().millis());
    List<TenantSubscriptions.Subscription> endpoints = readEndpoints(sql);
    List<IncomingEvent> routedEvents =
        events.stream()
            .flatMap(event -> currentRouter.routeEvent(event, endpoints, now).stream())
            .toList();
    if (!routedEvents.isEmpty()) {
      EventInsertBatch.storeEvents(
              sql, store.database().getEventIndex(), routedEvents, now.toEpochMilli())
          .stream()
          .flatMap(result -> result.jobs().stream())
          .map(DeliveryJob::destination)
          .distinct()
          .forEach(currentRouter::wakeQueue);
    }
  }

  private static List<TenantSubscriptions.Subscription> readEndpoints(SqlConnection sql)
      throws SQLException {
    return TenantSubscriptions.readByTenant(sql, List.of(OperationalEvent.TENANT_ID))
        .getOrDefault(OperationalEvent.TENANT_ID, List.of())
        .stream()
        .filter(endpoint -> !endpoint.disabled())
        .toList();
  }
}
