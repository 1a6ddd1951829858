package dev.belay.internal.store.monitoring;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.ingest.EventInsertBatch;
import dev.belay.internal.store.ingest.EventWriter;
import dev.belay.internal.store.jdbc.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Stores the cluster's firing alerts. Each change commits together with its notification events. If
 * another node made the change first, the future completes with false and nothing is sent.
 */
public final class AlertRepository {
  /**
   * An alert that is firing.
   *
   * @param subject empty if the alert has no subject
   * @param notifiedAt zero if no channel has been available to notify
   */
  public record FiringAlert(
      String rule, String subject, String summary, long firingSince, long notifiedAt) {}

  private final StoreContext store;
  private final EventWriter eventWriter;

  public AlertRepository(StoreContext store, EventWriter eventWriter) {
    this.store = store;
    this.eventWriter = eventWriter;
  }

  /** Returns all firing alerts. Blocking. */
  public List<FiringAlert> readAll() {
    return store
        .reader()
        .read(sql ->
            sql.queryList(
                "SELECT rule, subject, summary, since, notified_at FROM belay.alerts",
                row ->
                    new FiringAlert(
                        row.readString(),
                        row.readString(),
                        row.readString(),
                        row.readLong(),
                        row.readLong())));
  }

  public CompletableFuture<Boolean> insertAlert(
      FiringAlert alert, List<IncomingEvent> notifications) {
    return updateAndNotify(
        notifications,
        "INSERT INTO belay.alerts (rule, subject, summary, since, notified_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        alert.rule(),
        alert.subject(),
        alert.summary(),
        alert.firingSince(),
        alert.notifiedAt());
  }

  public CompletableFuture<Boolean> recordReminder(
      FiringAlert alert, long nowMillis, List<IncomingEvent> notifications) {
    return updateAndNotify(
        notifications,
        "UPDATE belay.alerts SET notified_at = ? WHERE rule = ? AND subject = ? AND notified_at = ?",
        nowMillis,
        alert.rule(),
        alert.subject(),
        alert.notifiedAt());
  }

  public CompletableFuture<Boolean> deleteAlert(
      FiringAlert alert, List<IncomingEvent> notifications) {
    return updateAndNotify(
        notifications,
        "DELETE FROM belay.alerts WHERE rule = ? AND subject = ? AND since = ?",
        alert.rule(),
        alert.subject(),
        alert.firingSince());
  }

  /**
   * Executes {@code statement}, and stores {@code notifications} if it changed a row. They may use
   * the reserved disk space, since a notification may be the one that reports low disk space.
   */
  private CompletableFuture<Boolean> updateAndNotify(
      List<IncomingEvent> notifications, String statement, Object... values) {
    var jobs = new ArrayList<DeliveryJob>();
    return store
        .writer()
        .submit(sql -> {
          jobs.clear();
          boolean isChanged = sql.update(statement, values) > 0;
          if (isChanged && !notifications.isEmpty()) {
            EventInsertBatch.storeEvents(
                    sql, store.database().getEventIndex(), notifications, store.clock().millis())
                .forEach(result -> jobs.addAll(result.jobs()));
          }
          return isChanged;
        })
        .thenApply(isChanged -> {
          eventWriter.notifyJobListener(jobs);
          return isChanged;
        });
  }
}
