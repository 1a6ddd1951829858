package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stores tenants' endpoints. Every query is scoped by tenant, so none can access another tenant's
 * rows.
 */
public final class EndpointRepository {

  private static final String COLUMNS =
      """
      p.id, p.tenant, p.url, p.uid, p.description, p.event_types, p.channels, p.rate, p.metadata,
      p.disabled_at, p.disabled_reason, p.created_at, p.updated_at, p.sealed
      """;
  private static final String SELECT_ENDPOINTS = "SELECT " + COLUMNS + " FROM belay.endpoints p";
  private static final String SELECT_BY_TENANT = SELECT_ENDPOINTS + " WHERE p.tenant = ? ";
  private static final BulkStatement SELECT_FOR_DELIVERY =
      BulkStatement.select(
          "tenant text, id text",
          """
          SELECT %s, coalesce(p.rate, t.rate) AS effective_rate, p.failing_since,
            (SELECT x.revision FROM belay.transformations x WHERE x.tenant = p.tenant AND x.id = p.id AND x.enabled = 1) AS script_revision
          FROM belay.endpoints p LEFT JOIN belay.tenants t ON t.id = p.tenant WHERE p.tenant = :tenant AND p.id = :id
          """
              .formatted(COLUMNS));

  /** An endpoint with its signing keys and headers, which are encrypted with the master key. */
  public record StoredEndpoint(Endpoint endpoint, byte[] encryptedCredentials) {}

  /**
   * What an endpoint's deliveries need.
   *
   * @param rate the endpoint's own rate limit, or else its tenant's
   * @param transformationRevision null unless a transformation is enabled
   */
  public record DeliverySettings(
      StoredEndpoint storedEndpoint,
      @Nullable Integer rate,
      boolean failing,
      @Nullable Long transformationRevision) {}

  private final StoreContext store;

  EndpointRepository(StoreContext store) {
    this.store = store;
  }

  public Optional<StoredEndpoint> find(String tenantId, String idOrUid) {
    return store.reader().read(sql -> find(sql, tenantId, idOrUid));
  }

  public Page<Endpoint> list(String tenantId, PageRequest pageRequest) {
    return store
        .reader()
        .read(sql ->
            new QueryBuilder(SELECT_ENDPOINTS)
                .where("p.tenant = ?", tenantId)
                .queryPage(
                    sql, "p.id", pageRequest, row -> readEndpoint(row).endpoint(), Endpoint::id));
  }

  /**
   * Reads the settings of {@code queueIds} without blocking the caller. {@code transformer} runs on
   * the reader thread, and may block.
   */
  public <T> CompletableFuture<T> loadDeliverySettings(
      Collection<QueueId> queueIds, Function<List<DeliverySettings>, T> transformer) {
    List<@Nullable Object[]> keyRows =
        queueIds.stream()
            .map(queueId -> BulkStatement.toRow(queueId.getTenantId(), queueId.getEndpointId()))
            .toList();
    return store
        .reader()
        .readAsync(sql ->
            transformer.apply(
                sql.queryBulk(
                    SELECT_FOR_DELIVERY,
                    keyRows,
                    row ->
                        new DeliverySettings(
                            readEndpoint(row),
                            row.readIntOrNull(),
                            row.readLongOrNull() != null,
                            row.readLongOrNull()))));
  }

  public long count(SqlConnection sql, String tenantId) throws SQLException {
    return sql.queryLong("SELECT count(*) FROM belay.endpoints WHERE tenant = ?", tenantId);
  }

  public Endpoint insert(
      SqlConnection sql,
      String tenantId,
      String id,
      EndpointSettings settings,
      byte[] encryptedCredentials)
      throws SQLException {
    long nowMillis = store.clock().millis();
    sql.update(
        """
        INSERT INTO belay.endpoints (uid, url, description, event_types, channels, rate, metadata,
          updated_at, created_at, disabled_at, sealed, tenant, id)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        toParameters(
            settings,
            nowMillis,
            nowMillis,
            settings.disabled() ? nowMillis : null,
            encryptedCredentials,
            tenantId,
            id));
    TenantRepository.updateRevision(sql, tenantId);
    return find(sql, tenantId, id).orElseThrow().endpoint();
  }

  /**
   * Writes {@code settings}, except for {@code disabled}. See {@link #setDisabledAndResetHealth}.
   */
  public void updateSettings(SqlConnection sql, Endpoint endpoint, EndpointSettings settings)
      throws SQLException {
    sql.update(
        """
        UPDATE belay.endpoints SET uid = ?, url = ?, description = ?, event_types = ?, channels = ?, rate = ?,
          metadata = ?, updated_at = ?
        WHERE tenant = ? AND id = ?
        """,
        toParameters(settings, store.clock().millis(), endpoint.tenantId(), endpoint.id()));
    TenantRepository.updateRevision(sql, endpoint.tenantId());
  }

  /** Disables or enables the endpoint, and clears its failure record. */
  public void setDisabledAndResetHealth(SqlConnection sql, Endpoint endpoint, boolean disabled)
      throws SQLException {
    sql.update(
        """
        UPDATE belay.endpoints SET disabled_at = ?, disabled_reason = NULL, failing_since = NULL, failed_at = NULL
        WHERE tenant = ? AND id = ?
        """,
        disabled ? store.clock().millis() : null,
        endpoint.tenantId(),
        endpoint.id());
    TenantRepository.updateRevision(sql, endpoint.tenantId());
  }

  /**
   * Returns empty, and changes nothing, unless the stored credentials equal those of {@code
   * expected}.
   */
  public Optional<StoredEndpoint> updateCredentials(
      SqlConnection sql, StoredEndpoint expected, byte[] encryptedCredentials) throws SQLException {
    Endpoint endpoint = expected.endpoint();
    int rowCount =
        sql.update(
            "UPDATE belay.endpoints SET sealed = ?, updated_at = ? WHERE tenant = ? AND id = ? AND sealed = ?",
            encryptedCredentials,
            store.clock().millis(),
            endpoint.tenantId(),
            endpoint.id(),
            expected.encryptedCredentials());
    return rowCount == 0 ? Optional.empty() : find(sql, endpoint.tenantId(), endpoint.id());
  }

  /** Deletes the endpoint with its transformation, tokens and consumers, but not its deliveries. */
  public void delete(SqlConnection sql, Endpoint endpoint) throws SQLException {
    for (String statement :
        List.of(
            "DELETE FROM belay.endpoints WHERE tenant = ? AND id = ?",
            "DELETE FROM belay.transformations WHERE tenant = ? AND id = ?",
            "DELETE FROM belay.tenant_tokens WHERE tenant = ? AND owner = ?",
            "DELETE FROM belay.polling_consumers WHERE tenant = ? AND endpoint = ?")) {
      sql.update(statement, endpoint.tenantId(), endpoint.id());
    }
    TenantRepository.updateRevision(sql, endpoint.tenantId());
  }

  public static Optional<StoredEndpoint> find(SqlConnection sql, String tenantId, String idOrUid)
      throws SQLException {
    return sql.queryFirst(
        SELECT_BY_TENANT + "AND p.id = ? UNION ALL " + SELECT_BY_TENANT + "AND p.uid = ?",
        EndpointRepository::readEndpoint,
        tenantId,
        idOrUid,
        tenantId,
        idOrUid);
  }

  /** Returns the column values of {@code settings}, followed by {@code extraValues}. */
  private static @Nullable Object[] toParameters(
      EndpointSettings settings, @Nullable Object... extraValues) {
    var values = new ArrayList<@Nullable Object>();
    Collections.addAll(
        values,
        settings.uid(),
        settings.url(),
        settings.description(),
        ColumnCodec.encodeList(settings.eventTypes()),
        ColumnCodec.encodeList(settings.channels()),
        settings.rate(),
        ColumnCodec.encodeMetadata(settings.metadata()));
    Collections.addAll(values, extraValues);
    return values.toArray();
  }

  private static StoredEndpoint readEndpoint(RowCursor row) throws SQLException {
    String id = row.readString();
    String tenantId = row.readString();
    var settings =
        new EndpointSettings(
            row.readString(),
            row.readStringOrNull(),
            row.readString(),
            ColumnCodec.decodeList(row.readString()),
            ColumnCodec.decodeList(row.readString()),
            row.readIntOrNull(),
            ColumnCodec.decodeMetadata(row.readString()),
            false);
    Instant disabledAt = row.readInstantOrNull();
    return new StoredEndpoint(
        new Endpoint(
            id,
            tenantId,
            settings.withDisabled(disabledAt != null),
            disabledAt,
            row.readStringOrNull(),
            row.readInstant(),
            row.readInstant()),
        row.readBytes());
  }
}
