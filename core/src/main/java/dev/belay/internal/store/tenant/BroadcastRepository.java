package dev.belay.internal.store.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.SendingTask;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores the unfinished broadcasts. A step commits its messages together with the broadcast's
 * cursor, so each tenant gets the message once, whichever node runs the step. Every method blocks.
 */
public final class BroadcastRepository {
  private static final String AUDIT_TARGET_PREFIX = "task:";

  /**
   * A broadcast that has reached the tenants up to {@code lastTenantId}.
   *
   * @param tenants the ids or uids of its only recipients, or an empty list for all tenants
   */
  public record Broadcast(
      String id,
      String lastTenantId,
      Instant createdAt,
      List<String> tenants,
      NewMessage message) {}

  public record Recipient(String tenantId, int endpointCount) {}

  private final StoreContext store;
  private final SendingTaskRepository tasks;

  BroadcastRepository(StoreContext store, SendingTaskRepository tasks) {
    this.store = store;
    this.tasks = tasks;
  }

  /**
   * Stores a broadcast, unless a task from after {@code idempotencyCutoff} has {@code
   * idempotencyHash}. Runs in {@link TenantStore#runTransaction}.
   */
  public SendingTask insert(
      SqlConnection sql,
      AuditTrail audit,
      Broadcast broadcast,
      @Nullable String idempotencyHash,
      Instant idempotencyCutoff)
      throws SQLException {
    NewMessage message = broadcast.message();
    Optional<SendingTask> earlierTask =
        idempotencyHash == null
            ? Optional.empty()
            : SendingTaskRepository.findByIdempotencyHash(sql, idempotencyHash, idempotencyCutoff);
    if (earlierTask.isPresent()) {
      return earlierTask.get();
    }
    requireTenants(sql, broadcast.tenants());
    sql.update(
        """
        INSERT INTO belay.broadcasts
          (id, last_tenant, created_at, tenants, type, payload, event_id, ordering_key, channels, tags, retention_ms)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        broadcast.id(),
        broadcast.lastTenantId(),
        broadcast.createdAt(),
        ColumnCodec.encodeList(broadcast.tenants()),
        message.type(),
        message.payload(),
        message.eventId(),
        message.orderingKey(),
        ColumnCodec.encodeList(message.channels()),
        ColumnCodec.encodeList(message.tags()),
        message.payloadRetention() == null ? null : message.payloadRetention().toMillis());
    tasks.insert(sql, broadcast.id(), SendingTask.Kind.BROADCAST, null, 0, idempotencyHash);
    audit.record(
        AuditAction.MESSAGE_BROADCAST, AUDIT_TARGET_PREFIX + broadcast.id(), message.type());
    return SendingTaskRepository.find(sql, broadcast.id()).orElseThrow();
  }

  private static void requireTenants(SqlConnection sql, List<String> references)
      throws SQLException {
    Set<String> foundReferences = TenantSubscriptions.readByReference(sql, references).keySet();
    for (String reference : references) {
      if (!foundReferences.contains(reference)) {
        throw OperationException.invalidField(
            "appIds", "has \"%s\", but there is no such application.".formatted(reference));
      }
    }
  }

  /** Returns the oldest broadcast. They run one at a time, so each tenant gets them in order. */
  public Optional<Broadcast> findOldest() {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                """
                SELECT id, last_tenant, created_at, tenants, type, payload, event_id, ordering_key, channels, tags, retention_ms
                FROM belay.broadcasts ORDER BY id LIMIT 1
                """,
                row ->
                    new Broadcast(
                        row.readString(),
                        row.readString(),
                        row.readInstant(),
                        ColumnCodec.decodeList(row.readString()),
                        new NewMessage(
                            row.readString(),
                            row.readBytes(),
                            row.readStringOrNull(),
                            row.readStringOrNull(),
                            ColumnCodec.decodeList(row.readString()),
                            ColumnCodec.decodeList(row.readString()),
                            Optional.ofNullable(row.readLongOrNull())
                                .map(Duration::ofMillis)
                                .orElse(null)))));
  }

  /** Returns the next {@code limit} tenants of {@code broadcast}, which existed at its start. */
  public List<Recipient> listRecipients(Broadcast broadcast, int limit) {
    List<String> tenants = broadcast.tenants().isEmpty() ? null : broadcast.tenants();
    QueryBuilder query =
        new QueryBuilder(
                "SELECT t.id, (SELECT count(*) FROM belay.endpoints p WHERE p.tenant = t.id) FROM belay.tenants t")
            .where("t.id > ?", broadcast.lastTenantId())
            .where("t.created_at <= ?", broadcast.createdAt())
            .where("(t.id {in} OR t.uid {in})", tenants, tenants)
            .append("ORDER BY t.id LIMIT ? + 0", limit);
    return store
        .reader()
        .read(sql -> query.queryList(sql, row -> new Recipient(row.readString(), row.readInt())));
  }

  /**
   * Moves the cursor to {@code lastTenantId}, or ends the broadcast if that is null. Returns false,
   * and changes nothing, if another step has moved the cursor since {@code broadcast} was read.
   */
  public boolean advanceCursor(
      SqlConnection sql, Broadcast broadcast, @Nullable String lastTenantId) throws SQLException {
    String condition = " WHERE id = ? AND last_tenant = ?";
    return (lastTenantId == null
            ? sql.update(
                "DELETE FROM belay.broadcasts" + condition,
                broadcast.id(),
                broadcast.lastTenantId())
            : sql.update(
                "UPDATE belay.broadcasts SET last_tenant = ?" + condition,
                lastTenantId,
                broadcast.id(),
                broadcast.lastTenantId()))
        == 1;
  }

  public void recordStep(
      SqlConnection sql, Broadcast broadcast, int messageCount, boolean isFinished)
      throws SQLException {
    tasks.recordStep(sql, broadcast.id(), messageCount, isFinished);
  }
}
