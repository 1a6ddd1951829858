package dev.belay.internal.store.monitoring;

import dev.belay.internal.store.jdbc.StoreContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stores the types of unrouted events that indicate a configuration error. */
public final class UnroutedTypeRepository {
  /** The {@code type} that is stored for a source that has no destination at all. */
  public static final String ALL_TYPES = "";

  public record UnroutedType(String source, String type) {}

  private final StoreContext store;

  public UnroutedTypeRepository(StoreContext store) {
    this.store = store;
  }

  /** Returns the types that were seen at or after {@code sinceMillis}, sorted. Blocking. */
  public List<UnroutedType> readTypesSeenSince(long sinceMillis) {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT source, type FROM belay.unrouted_types WHERE seen_at >= ? ORDER BY source, type",
                row -> new UnroutedType(row.readString(), row.readString()),
                sinceMillis));
  }

  /**
   * Marks {@code unroutedTypes} as seen at {@code nowMillis}, and deletes those last seen before
   * {@code cutoffMillis}.
   */
  public CompletableFuture<?> recordSeenTypes(
      List<UnroutedType> unroutedTypes, long nowMillis, long cutoffMillis) {
    return store
        .writer()
        .submit(sql -> {
          for (UnroutedType unroutedType : unroutedTypes) {
            sql.update(
                """
                INSERT INTO belay.unrouted_types (source, type, seen_at) VALUES (?, ?, ?)
                ON CONFLICT (source, type) DO UPDATE SET seen_at = excluded.seen_at
                """,
                unroutedType.source(),
                unroutedType.type(),
                nowMillis);
          }
          return sql.update("DELETE FROM belay.unrouted_types WHERE seen_at < ?", cutoffMillis);
        });
  }
}
