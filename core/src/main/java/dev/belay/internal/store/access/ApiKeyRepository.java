package dev.belay.internal.store.access;

import dev.belay.internal.access.ApiKey;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.Role;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Stores API keys, with the hashes of their tokens. */
public final class ApiKeyRepository {
  private static final String COLUMNS =
      "id, name, role, destinations, created_at, expires_at, revoked_at";
  private static final String FROM_ACTIVE_KEYS =
      " FROM belay.api_keys WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)";

  private final StoreContext store;

  public ApiKeyRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns false, and inserts nothing, if {@code maxActiveCount} keys are active. Blocks. */
  public boolean insertKey(ApiKey key, UUID hash, int maxActiveCount) {
    return store.commitAudited((sql, audit) -> {
      if (sql.queryLong("SELECT count(*)" + FROM_ACTIVE_KEYS, key.createdAt()) >= maxActiveCount) {
        return false;
      }
      sql.update(
          "INSERT INTO belay.api_keys (hash, " + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
          hash,
          key.id(),
          key.name(),
          key.role(),
          ColumnCodec.encodeList(key.destinations()),
          key.createdAt(),
          key.expiresAt());
      recordChange(audit, AuditAction.API_KEY_CREATE, key);
      return true;
    });
  }

  /**
   * Revokes a key unless it is already revoked. Returns it, or empty if there is no such key.
   * Blocks.
   */
  public Optional<ApiKey> revokeKey(String id) {
    return store.commitAudited((sql, audit) -> {
      int updatedCount =
          sql.update(
              "UPDATE belay.api_keys SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL",
              store.clock().instant(),
              id);
      Optional<ApiKey> key =
          sql.queryFirst(
              "SELECT " + COLUMNS + " FROM belay.api_keys WHERE id = ?",
              ApiKeyRepository::readKey,
              id);
      if (updatedCount > 0) {
        recordChange(audit, AuditAction.API_KEY_REVOKE, key.orElseThrow());
      }
      return key;
    });
  }

  /** Lists keys in every state, newest first. Blocks. */
  public Page<ApiKey> listKeys(PageRequest pageRequest) {
    return store
        .reader()
        .read(sql ->
            new QueryBuilder("SELECT " + COLUMNS + " FROM belay.api_keys")
                .queryPage(sql, "id", pageRequest, ApiKeyRepository::readKey, ApiKey::id));
  }

  /** Returns the active keys by the hashes of their tokens. */
  public CompletableFuture<Map<UUID, ApiKey>> readActiveKeys() {
    return store
        .reader()
        .readAsync(sql ->
            sql
                .queryList(
                    "SELECT hash, " + COLUMNS + FROM_ACTIVE_KEYS,
                    row -> Map.entry(row.readUuid(), readKey(row)),
                    store.clock().instant())
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  private static void recordChange(AuditTrail audit, AuditAction action, ApiKey key)
      throws SQLException {
    audit.record(action, "api-key:" + key.id(), key.name() + " (" + key.role() + ")");
  }

  private static ApiKey readKey(RowCursor row) throws SQLException {
    return new ApiKey(
        row.readString(),
        row.readString(),
        row.readConstant(Role.class),
        ColumnCodec.decodeList(row.readString()),
        row.readInstant(),
        row.readInstantOrNull(),
        row.readInstantOrNull());
  }
}
