package dev.belay.internal.store.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalPermission;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores the hashes of portal tokens, integrations' keys and polling endpoints' tokens, with the
 * access that each grants. Every method blocks.
 */
public final class TenantTokenRepository {
  /** The expiry time of a token that does not expire. */
  public static final Instant NEVER = Instant.ofEpochMilli(Long.MAX_VALUE);

  private final StoreContext store;

  TenantTokenRepository(StoreContext store) {
    this.store = store;
  }

  public void addPortalToken(String token, PortalAccess access, @Nullable String sessionId) {
    store.commitAudited((sql, audit) -> {
      audit.record(
          AuditAction.PORTAL_LINK_CREATE,
          AuditTarget.ofTenant(access.tenant().id()),
          encodePermissions(access));
      return insertToken(sql, token, access, sessionId);
    });
  }

  /** Returns empty if {@code token} is unknown, expired or revoked. */
  public Optional<PortalAccess> findAccess(String token) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                "SELECT "
                    + TenantRepository.COLUMNS
                    + ", k.capabilities, k.expires_at, k.feature_flags, k.owner"
                    + " FROM belay.tenant_tokens k JOIN belay.tenants t ON t.id = k.tenant WHERE k.hash = ? AND k.expires_at > ?",
                row ->
                    new PortalAccess(
                        TenantRepository.readTenant(row),
                        ColumnCodec.decodeList(row.readString()).stream()
                            .map(name ->
                                ExternallyNamed.findConstant(PortalPermission.class, name)
                                    .orElseThrow())
                            .collect(Collectors.toSet()),
                        row.readInstant(),
                        ColumnCodec.decodeList(row.readString()),
                        row.readStringOrNull()),
                Sha256.hashToUuid(token),
                store.clock().millis()));
  }

  public void deletePortalToken(String token) {
    store.commitAudited((sql, audit) -> {
      Optional<String> tenantId =
          sql.queryFirst(
              "DELETE FROM belay.tenant_tokens WHERE hash = ? AND owner IS NULL RETURNING tenant",
              RowCursor::readString,
              Sha256.hashToUuid(token));
      return audit.recordIf(
          tenantId.isPresent(),
          AuditAction.PORTAL_LINK_REVOKE,
          AuditTarget.ofTenant(tenantId.orElse("")));
    });
  }

  /**
   * Makes the portal tokens of {@code sessionIds}, or all if it is empty, expire by {@code
   * expiresAt}.
   */
  public void expirePortalTokens(String tenantId, Instant expiresAt, List<String> sessionIds) {
    QueryBuilder update =
        createExpiryUpdate(tenantId, expiresAt)
            .where("owner IS NULL")
            .where("session_id {in}", sessionIds.isEmpty() ? null : sessionIds);
    store.commitAudited((sql, audit) -> {
      int tokenCount = sql.update(update.toSql(), update.getValues());
      audit.record(
          AuditAction.PORTAL_LINK_REVOKE,
          AuditTarget.ofTenant(tenantId),
          CountFormat.format(tokenCount, "link", "links"));
      return tokenCount;
    });
  }

  /**
   * Adds {@code token} for the owner of {@code access}, whose other tokens expire by {@code
   * overlapEnd}. Returns false if any owner has that token already.
   */
  public static boolean rotateToken(
      SqlConnection sql, String token, PortalAccess access, Instant overlapEnd)
      throws SQLException {
    QueryBuilder update =
        createExpiryUpdate(access.tenant().id(), overlapEnd)
            .where("owner = ?", requireNonNull(access.ownerId()));
    sql.update(update.toSql(), update.getValues());
    return insertToken(sql, token, access, null);
  }

  private static QueryBuilder createExpiryUpdate(String tenantId, Instant expiresAt) {
    return new QueryBuilder("UPDATE belay.tenant_tokens SET expires_at = ?", expiresAt)
        .where("tenant = ?", tenantId)
        .where("expires_at > ?", expiresAt);
  }

  private static boolean insertToken(
      SqlConnection sql, String token, PortalAccess access, @Nullable String sessionId)
      throws SQLException {
    return sql.update(
            """
            INSERT INTO belay.tenant_tokens (hash, tenant, capabilities, expires_at, feature_flags, session_id, owner)
            VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
            """,
            Sha256.hashToUuid(token),
            access.tenant().id(),
            encodePermissions(access),
            access.expiresAt(),
            ColumnCodec.encodeList(access.featureFlags()),
            sessionId,
            access.ownerId())
        == 1;
  }

  private static String encodePermissions(PortalAccess access) {
    return ColumnCodec.encodeList(
        access.permissions().stream().map(PortalPermission::getExternalName).sorted().toList());
  }
}
