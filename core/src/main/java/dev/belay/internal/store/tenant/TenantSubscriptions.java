package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The subscriptions of a tenant's endpoints. {@code revision} is a random number that changes
 * whenever the subscriptions change.
 */
public record TenantSubscriptions(
    String tenantId, long revision, List<Subscription> subscriptions) {
  /** An endpoint's filter. An empty set matches everything. */
  public record Subscription(
      String queueName, Set<String> types, Set<String> channels, boolean disabled) {}

  private record TenantRow(String reference, String tenantId, long revision) {}

  /** Reads the revisions first, so the subscriptions are at least as new as their revision. */
  static Map<String, TenantSubscriptions> readByReference(
      SqlConnection sql, List<String> references) throws SQLException {
    List<TenantRow> tenants =
        sql.queryList(
            """
            SELECT id, id, revision FROM belay.tenants WHERE id {in}
            UNION ALL SELECT uid, id, revision FROM belay.tenants WHERE uid {in}
            """,
            row -> new TenantRow(row.readString(), row.readString(), row.readLong()),
            references,
            references);
    Map<String, List<Subscription>> subscriptionsByTenant =
        readByTenant(sql, tenants.stream().map(TenantRow::tenantId).toList());
    var subscriptionsByReference = new HashMap<String, TenantSubscriptions>();
    for (TenantRow tenant : tenants) {
      subscriptionsByReference.put(
          tenant.reference(),
          new TenantSubscriptions(
              tenant.tenantId(),
              tenant.revision(),
              subscriptionsByTenant.getOrDefault(tenant.tenantId(), List.of())));
    }
    return subscriptionsByReference;
  }

  static Map<String, List<Subscription>> readByTenant(SqlConnection sql, List<String> tenantIds)
      throws SQLException {
    return sql
        .queryList(
            "SELECT tenant, id, event_types, channels, disabled_at FROM belay.endpoints WHERE tenant {in}",
            TenantSubscriptions::readSubscription,
            tenantIds)
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private static Map.Entry<String, Subscription> readSubscription(RowCursor row)
      throws SQLException {
    String tenantId = row.readString();
    return Map.entry(
        tenantId,
        new Subscription(
            QueueId.ofEndpoint(tenantId, row.readString()).name(),
            Set.copyOf(ColumnCodec.decodeList(row.readString())),
            Set.copyOf(ColumnCodec.decodeList(row.readString())),
            row.readLongOrNull() != null));
  }
}
