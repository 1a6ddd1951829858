package dev.belay.internal.store.ingest;

import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.store.jdbc.DedupeKeyStore.Holder;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.EventId;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The dedupe keys of one commit. They are reserved in one statement, and then assigned to events in
 * order.
 */
final class DedupeKeyBatch {
  /**
   * The first event to request each key, on the assumption that it is new. After {@link
   * #reserveKeys}, contains only the holders that were stored.
   */
  private final Map<UUID, Holder> tentativeHolders = new HashMap<>();

  private final Map<UUID, Holder> existingHolders = new HashMap<>();
  private final Map<UUID, Holder> assignedHolders = new HashMap<>();

  void requestKey(DedupeKey key, EventId eventId) {
    tentativeHolders.putIfAbsent(key.hash(), Holder.of(key, eventId));
  }

  void reserveKeys(SqlConnection sql, long nowMillis) throws SQLException {
    var storedHolders = new HashMap<UUID, Holder>();
    sql.getDedupeKeyStore()
        .reserveKeys(sql, tentativeHolders.values())
        .forEach(holder -> storedHolders.put(holder.hash(), holder));
    tentativeHolders
        .values()
        .removeIf(
            tentativeHolder -> !storedHolders.remove(tentativeHolder.hash(), tentativeHolder));
    storedHolders.values().removeIf(holder -> holder.expiresAt() <= nowMillis);
    existingHolders.putAll(storedHolders);
  }

  @Nullable Holder findHolder(DedupeKey key) {
    Holder holder = existingHolders.get(key.hash());
    return holder == null ? assignedHolders.get(key.hash()) : holder;
  }

  void assignIfFree(DedupeKey key, EventId eventId) {
    if (!existingHolders.containsKey(key.hash())) {
      assignedHolders.putIfAbsent(key.hash(), Holder.of(key, eventId));
    }
  }

  /**
   * Like {@link #assignIfFree}, but only if {@link #reserveKeys} has already stored the key, so
   * that no additional write is needed.
   */
  void assignIfReserved(DedupeKey key, EventId eventId) {
    if (tentativeHolders.containsKey(key.hash())) {
      assignIfFree(key, eventId);
    }
  }

  /** Assigns {@code key} to {@code eventId}, even if another event holds it. */
  void reassign(DedupeKey key, EventId eventId) {
    existingHolders.remove(key.hash());
    assignedHolders.put(key.hash(), Holder.of(key, eventId));
  }

  /**
   * Stores the assignments that differ from the tentative ones, and deletes the unused
   * reservations.
   */
  void write(SqlConnection sql) throws SQLException {
    assignedHolders
        .values()
        .removeIf(holder -> holder.equals(tentativeHolders.remove(holder.hash())));
    sql.getDedupeKeyStore().write(sql, assignedHolders.values(), tentativeHolders.keySet());
  }
}
