package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Integration;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Stores tenants' integrations. Every query is scoped by tenant. */
public final class IntegrationRepository {
  private static final String SELECT_INTEGRATIONS =
      "SELECT id, name, feature_flags, created_at, updated_at FROM belay.integrations ";

  private final StoreContext store;

  IntegrationRepository(StoreContext store) {
    this.store = store;
  }

  public Optional<Integration> find(String tenantId, String id) {
    return store.reader().read(sql -> find(sql, tenantId, id));
  }

  public Optional<Integration> find(SqlConnection sql, String tenantId, String id)
      throws SQLException {
    return sql.queryFirst(
        SELECT_INTEGRATIONS + "WHERE tenant = ? AND id = ?",
        IntegrationRepository::readIntegration,
        tenantId,
        id);
  }

  public Page<Integration> list(String tenantId, PageRequest pageRequest) {
    return store
        .reader()
        .read(sql ->
            new QueryBuilder(SELECT_INTEGRATIONS)
                .where("tenant = ?", tenantId)
                .queryPage(
                    sql,
                    "id",
                    pageRequest,
                    IntegrationRepository::readIntegration,
                    Integration::id));
  }

  public long count(SqlConnection sql, String tenantId) throws SQLException {
    return sql.queryLong("SELECT count(*) FROM belay.integrations WHERE tenant = ?", tenantId);
  }

  /** Inserts or updates an integration, and gives its key the same feature flags. */
  public Integration save(
      SqlConnection sql, String tenantId, String id, String name, List<String> featureFlags)
      throws SQLException {
    long nowMillis = store.clock().millis();
    String flags = ColumnCodec.encodeList(featureFlags);
    sql.update(
        """
        INSERT INTO belay.integrations (tenant, id, name, feature_flags, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (tenant, id) DO UPDATE SET name = excluded.name, feature_flags = excluded.feature_flags, updated_at = excluded.updated_at
        """,
        tenantId,
        id,
        name,
        flags,
        nowMillis,
        nowMillis);
    sql.update(
        "UPDATE belay.tenant_tokens SET feature_flags = ? WHERE tenant = ? AND owner = ?",
        flags,
        tenantId,
        id);
    return find(sql, tenantId, id).orElseThrow();
  }

  public void delete(SqlConnection sql, String tenantId, String id) throws SQLException {
    sql.update("DELETE FROM belay.integrations WHERE tenant = ? AND id = ?", tenantId, id);
    sql.update("DELETE FROM belay.tenant_tokens WHERE tenant = ? AND owner = ?", tenantId, id);
  }

  private static Integration readIntegration(RowCursor row) throws SQLException {
    return new Integration(
        row.readString(),
        row.readString(),
        ColumnCodec.decodeList(row.readString()),
        row.readInstant(),
        row.readInstant());
  }
}
