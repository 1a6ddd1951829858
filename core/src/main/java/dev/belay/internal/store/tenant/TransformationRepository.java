package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.QueueId;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * Stores endpoints' transformations. They are apart from the endpoints' rows, which a busy queue
 * reads every few seconds.
 */
public final class TransformationRepository {
  private static final String SELECT_TRANSFORMATION =
      "SELECT revision, enabled, updated_at, sealed FROM belay.transformations WHERE tenant = ? AND id = ?";

  /** {@code revision} is a random number that changes with each update. */
  public record StoredTransformation(
      long revision, boolean enabled, Instant updatedAt, byte[] ciphertext) {}

  private final StoreContext store;

  TransformationRepository(StoreContext store) {
    this.store = store;
  }

  /** Does not block. {@code mapper} runs on the reader's thread, and may block. */
  public <T> CompletableFuture<T> load(
      QueueId endpoint, Function<Optional<StoredTransformation>, T> mapper) {
    return store.reader().readAsync(sql -> mapper.apply(find(sql, endpoint)));
  }

  public static Optional<StoredTransformation> find(SqlConnection sql, QueueId endpoint)
      throws SQLException {
    return sql.queryFirst(
        SELECT_TRANSFORMATION,
        row ->
            new StoredTransformation(
                row.readLong(), row.readInt() == 1, row.readInstant(), row.readBytes()),
        endpoint.getTenantId(),
        endpoint.getEndpointId());
  }

  public void save(SqlConnection sql, QueueId endpoint, boolean enabled, byte[] ciphertext)
      throws SQLException {
    sql.update(
        """
        INSERT INTO belay.transformations (tenant, id, revision, enabled, updated_at, sealed) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (tenant, id) DO UPDATE
        SET revision = excluded.revision, enabled = excluded.enabled, updated_at = excluded.updated_at, sealed = excluded.sealed
        """,
        endpoint.getTenantId(),
        endpoint.getEndpointId(),
        ThreadLocalRandom.current().nextLong(),
        enabled ? 1 : 0,
        store.clock().millis(),
        ciphertext);
  }
}
