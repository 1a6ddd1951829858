package dev.belay.internal.store.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.jdbc.ColumnCodec;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.UpsertResult;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stores the event types that endpoints can subscribe to. All tenants share them. */
public final class EventTypeRepository {
  private static final String AUDIT_TARGET_PREFIX = "event-type:";
  private static final String SELECT_EVENT_TYPES =
      """
      SELECT name, description, schemas, archived, deprecated, group_name, feature_flags, created_at, updated_at
      FROM belay.event_types t
      """;

  private final StoreContext store;

  EventTypeRepository(StoreContext store) {
    this.store = store;
  }

  public Optional<EventType> find(String name) {
    return store
        .reader()
        .read(sql ->
            sql.queryFirst(
                SELECT_EVENT_TYPES + "WHERE name = ?", EventTypeRepository::readEventType, name));
  }

  public Page<EventType> list(
      PageRequest pageRequest, boolean includesArchived, Set<String> hiddenNames) {
    return store
        .reader()
        .read(sql ->
            new QueryBuilder(SELECT_EVENT_TYPES)
                .where("archived <= ?", includesArchived ? 1 : 0)
                .where("NOT (name {in})", hiddenNames.isEmpty() ? null : hiddenNames)
                .queryPage(
                    sql, "name", pageRequest, EventTypeRepository::readEventType, EventType::name));
  }

  /** Returns the names of the types that have feature flags, but none of {@code featureFlags}. */
  Set<String> listHiddenNames(List<String> featureFlags) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT name, feature_flags FROM belay.event_types WHERE feature_flags <> ''",
                row -> Map.entry(row.readString(), ColumnCodec.decodeList(row.readString()))))
        .stream()
        .filter(type -> Collections.disjoint(type.getValue(), featureFlags))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  public List<String> listActiveNames() {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT name FROM belay.event_types WHERE archived = 0", RowCursor::readString));
  }

  /**
   * Returns empty, and changes nothing, unless the stored settings equal {@code expected}, which is
   * null for a type that does not exist.
   */
  public Optional<UpsertResult<EventType>> saveIfUnchanged(
      String name, @Nullable EventTypeSettings expected, EventTypeSettings settings) {
    return store.commitAudited((sql, audit) -> {
      Optional<EventType> oldType =
          sql.queryFirst(
              SELECT_EVENT_TYPES + "WHERE name = ? {lock t}",
              EventTypeRepository::readEventType,
              name);
      if (!oldType.map(EventType::settings).equals(Optional.ofNullable(expected))) {
        return Optional.empty();
      }
      Instant now = Instant.ofEpochMilli(store.clock().millis());
      // A missing row cannot be locked, so the last parameter detects a concurrent insert.
      int rowCount =
          sql.update(
              """
              INSERT INTO belay.event_types
                (name, description, schemas, archived, deprecated, group_name, feature_flags, created_at, updated_at)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
              ON CONFLICT (name) DO UPDATE SET description = excluded.description, schemas = excluded.schemas,
                archived = excluded.archived, deprecated = excluded.deprecated, group_name = excluded.group_name,
                feature_flags = excluded.feature_flags, updated_at = excluded.updated_at
              WHERE 1 = ?
              """,
              name,
              settings.description(),
              settings.schemas(),
              settings.archived() ? 1 : 0,
              settings.deprecated() ? 1 : 0,
              settings.groupName(),
              ColumnCodec.encodeList(settings.featureFlags()),
              now,
              now,
              oldType.isPresent() ? 1 : 0);
      if (rowCount == 0) {
        return Optional.empty();
      }
      audit.record(
          oldType.isEmpty() ? AuditAction.EVENT_TYPE_CREATE : AuditAction.EVENT_TYPE_UPDATE,
          AUDIT_TARGET_PREFIX + name,
          settings.archived() ? "archived" : null);
      var savedType =
          new EventType(name, settings, oldType.map(EventType::createdAt).orElse(now), now);
      return Optional.of(new UpsertResult<>(savedType, oldType.isEmpty()));
    });
  }

  /** Returns whether the type existed. */
  public boolean delete(String name) {
    return store.commitAudited((sql, audit) ->
        audit.recordIf(
            sql.update("DELETE FROM belay.event_types WHERE name = ?", name) == 1,
            AuditAction.EVENT_TYPE_DELETE,
            AUDIT_TARGET_PREFIX + name));
  }

  /** Returns those of {@code names} that are registered and not archived. */
  public static List<String> findActiveNames(SqlConnection sql, List<String> names)
      throws SQLException {
    return names.isEmpty()
        ? List.of()
        : sql.queryList(
            "SELECT name FROM belay.event_types WHERE name {in} AND archived = 0",
            RowCursor::readString,
            names);
  }

  private static EventType readEventType(RowCursor row) throws SQLException {
    return new EventType(
        row.readString(),
        new EventTypeSettings(
            row.readString(),
            row.readStringOrNull(),
            row.readInt() == 1,
            row.readInt() == 1,
            row.readStringOrNull(),
            ColumnCodec.decodeList(row.readString())),
        row.readInstant(),
        row.readInstant());
  }
}
