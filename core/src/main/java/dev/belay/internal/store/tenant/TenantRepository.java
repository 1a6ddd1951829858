package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Stores tenants. A tenant is addressed by its ID or its uid, and no tenant's uid equals another's
 * ID.
 */
public final class TenantRepository {
  static final String COLUMNS =
      "t.id, t.name, t.uid, t.rate, t.metadata, t.created_at, t.updated_at";
  private static final String SELECT_TENANTS = "SELECT " + COLUMNS + " FROM belay.tenants t ";

  private final StoreContext store;

  TenantRepository(StoreContext store) {
    this.store = store;
  }

  public Optional<Tenant> find(String idOrUid) {
    return store.reader().read(sql -> find(sql, idOrUid));
  }

  /**
   * Returns one page of tenants, ordered by ID.
   *
   * @param requiresEndpoint omits the tenants that have no endpoint
   * @param excludesAllDisabled omits the tenants whose endpoints are all disabled
   */
  public Page<Tenant> list(
      PageRequest pageRequest, boolean requiresEndpoint, boolean excludesAllDisabled) {
    String endpointCountSql = "(SELECT count(*) FROM belay.endpoints p WHERE p.tenant = t.id)";
    String minDisabledAtSql =
        "(SELECT min(coalesce(p.disabled_at, 0)) FROM belay.endpoints p WHERE p.tenant = t.id)";
    return store
        .reader()
        .read(sql ->
            new QueryBuilder(SELECT_TENANTS)
                .where(endpointCountSql + " > ?", requiresEndpoint ? 0 : null)
                .where("coalesce(" + minDisabledAtSql + ", 0) = ?", excludesAllDisabled ? 0 : null)
                .queryPage(sql, "t.id", pageRequest, TenantRepository::readTenant, Tenant::id));
  }

  /** Locks the tenant, which serializes the changes to it and its endpoints. */
  public static Optional<Tenant> lock(SqlConnection sql, String id) throws SQLException {
    return sql.queryFirst(
        SELECT_TENANTS + "WHERE t.id = ? {lock t}", TenantRepository::readTenant, id);
  }

  /** Returns false, and inserts nothing, if a concurrent transaction has used the ID or the uid. */
  public boolean insert(SqlConnection sql, String id, TenantSettings settings) throws SQLException {
    long nowMillis = store.clock().millis();
    return sql.update(
            """
            INSERT INTO belay.tenants (id, revision, uid, name, rate, metadata, created_at, updated_at)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
            """,
            id,
            generateRevision(),
            settings.uid(),
            settings.name(),
            settings.rate(),
            ColumnCodec.encodeMetadata(settings.metadata()),
            nowMillis,
            nowMillis)
        == 1;
  }

  public Tenant update(SqlConnection sql, String id, TenantSettings settings) throws SQLException {
    sql.update(
        "UPDATE belay.tenants SET revision = ?, uid = ?, name = ?, rate = ?, metadata = ?, updated_at = ? WHERE id = ?",
        generateRevision(),
        settings.uid(),
        settings.name(),
        settings.rate(),
        ColumnCodec.encodeMetadata(settings.metadata()),
        store.clock().millis(),
        id);
    return find(sql, id).orElseThrow();
  }

  /** Deletes the tenant with its endpoints, integrations and tokens, but not its messages. */
  public void delete(SqlConnection sql, String id) throws SQLException {
    sql.update("DELETE FROM belay.tenants WHERE id = ?", id);
    for (String table :
        List.of(
            "endpoints", "transformations", "polling_consumers", "integrations", "tenant_tokens")) {
      sql.update("DELETE FROM belay." + table + " WHERE tenant = ?", id);
    }
  }

  /**
   * Invalidates every node's cached {@link TenantSubscriptions}. Each change to an endpoint calls
   * this.
   */
  static void updateRevision(SqlConnection sql, String id) throws SQLException {
    sql.update("UPDATE belay.tenants SET revision = ? WHERE id = ?", generateRevision(), id);
  }

  public static Optional<Tenant> find(SqlConnection sql, String idOrUid) throws SQLException {
    return sql.queryFirst(
        SELECT_TENANTS + "WHERE t.id = ? UNION ALL " + SELECT_TENANTS + "WHERE t.uid = ?",
        TenantRepository::readTenant,
        idOrUid,
        idOrUid);
  }

  static Tenant readTenant(RowCursor row) throws SQLException {
    return new Tenant(
        row.readString(),
        new TenantSettings(
            row.readString(),
            row.readStringOrNull(),
            row.readIntOrNull(),
            ColumnCodec.decodeMetadata(row.readString())),
        row.readInstant(),
        row.readInstant());
  }

  private static long generateRevision() {
    return ThreadLocalRandom.current().nextLong();
  }
}
