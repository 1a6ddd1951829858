package dev.belay.internal.store.delivery;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.StoreContext;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Stores the current and past pauses of destinations. */
public final class PauseRepository {
  private record PauseRow(String destination, PauseHistory.Interval interval) {}

  private final StoreContext store;

  public PauseRepository(StoreContext store) {
    this.store = store;
  }

  public CompletableFuture<Integer> pause(String destination) {
    return submitChange(
        AuditAction.DESTINATION_PAUSE,
        destination,
        "INSERT INTO belay.pauses (started_at, destination) VALUES (?, ?) ON CONFLICT DO NOTHING");
  }

  public CompletableFuture<Integer> resume(String destination) {
    return submitChange(
        AuditAction.DESTINATION_RESUME,
        destination,
        "UPDATE belay.pauses SET ended_at = ? WHERE destination = ? AND ended_at IS NULL");
  }

  /** The parameters of {@code statement} are the current time and {@code destination}. */
  private CompletableFuture<Integer> submitChange(
      AuditAction action, String destination, String statement) {
    return store.submitAudited((sql, audit) -> {
      int rowCount = sql.update(statement, store.clock().millis(), destination);
      audit.recordIf(rowCount > 0, action, AuditTarget.ofDestination(destination));
      return rowCount;
    });
  }

  /** Returns the destinations that are paused now. Blocking. */
  public Set<String> readPausedDestinations() {
    return Set.copyOf(
        store
            .reader()
            .read(sql ->
                sql.queryList(
                    "SELECT destination FROM belay.pauses WHERE ended_at IS NULL",
                    RowCursor::readString)));
  }

  /** Reads on the writer's thread, so that an older result never arrives after a newer one. */
  public CompletableFuture<Map<String, PauseHistory>> readPauseHistories() {
    return store
        .writer()
        .submit(sql ->
            sql
                .queryList(
                    "SELECT destination, started_at, ended_at FROM belay.pauses ORDER BY ended_at DESC NULLS FIRST",
                    row ->
                        new PauseRow(
                            row.readString(),
                            new PauseHistory.Interval(row.readLong(), row.readLongOrNull())))
                .stream()
                .collect(
                    Collectors.groupingBy(
                        PauseRow::destination,
                        Collectors.collectingAndThen(
                            Collectors.mapping(PauseRow::interval, Collectors.toUnmodifiableList()),
                            PauseHistory::new))));
  }
}
