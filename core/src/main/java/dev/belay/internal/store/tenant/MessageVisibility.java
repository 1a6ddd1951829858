package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.EventIndex;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.TenantMessage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a tenant's messages a caller may see. From the tenant itself, a scheduled
 * message is hidden until its time. A message of a hidden type is hidden until it has a delivery,
 * and its payload until it has an attempt. Every method blocks.
 */
public final class MessageVisibility {
  private static final String HAS_DELIVERY =
      """
      EXISTS (SELECT 1 FROM belay.open_deliveries x WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095)
      OR EXISTS (SELECT 1 FROM belay.closed_deliveries x WHERE x.id BETWEEN e.seq << 12 AND (e.seq << 12) + 4095)
      """;

  private final StoreContext store;
  private final @Nullable List<String> featureFlags;
  private volatile @Nullable Set<String> hiddenTypes;

  /** {@code featureFlags} are those of a tenant's token, or null for the operator. */
  MessageVisibility(StoreContext store, @Nullable List<String> featureFlags) {
    this.store = store;
    this.featureFlags = featureFlags;
  }

  /** Returns the event types that have feature flags, of which the caller has none. */
  public Set<String> getHiddenTypes() {
    Set<String> types = hiddenTypes;
    if (types == null) {
      types =
          featureFlags == null
              ? Set.of()
              : new EventTypeRepository(store).listHiddenNames(featureFlags);
      hiddenTypes = types;
    }
    return types;
  }

  /** Returns the event type with {@code name}, unless it is hidden. */
  public Optional<EventType> findEventType(String name) {
    return new EventTypeRepository(store).find(name).filter(_ -> !getHiddenTypes().contains(name));
  }

  /** Limits a query on {@code events e} and {@code message_details m} to the visible messages. */
  QueryBuilder addCondition(QueryBuilder query) {
    return featureFlags == null
        ? query
        : query
            .where("m.route_at IS NULL")
            .where(
                "(NOT (e.type {in}) OR " + HAS_DELIVERY + ")",
                getHiddenTypes().isEmpty() ? null : getHiddenTypes());
  }

  public boolean isVisible(TenantMessage message) {
    if (featureFlags == null) {
      return true;
    }
    QueryBuilder query =
        addCondition(new QueryBuilder("SELECT count(*)" + MessageQueries.FROM_EVENTS))
            .where("e.seq = ?", message.event().seq());
    return store.reader().read(query::queryLong) > 0;
  }

  /** Returns {@code message} without its payload if that is hidden. */
  public TenantMessage redactPayload(TenantMessage message) {
    if (message.payload().length == 0 || !getHiddenTypes().contains(message.type())) {
      return message;
    }
    var range = new EventIndex.Range(message.event().seq(), message.event().seq());
    long attemptCount =
        store
            .reader()
            .read(sql ->
                sql.queryLong(
                    "SELECT count(*) FROM belay.attempts WHERE delivery_id BETWEEN ? AND ?",
                    range.getFirstDeliveryId(),
                    range.getLastDeliveryId()));
    return attemptCount > 0 ? message : message.omitPayload();
  }
}
