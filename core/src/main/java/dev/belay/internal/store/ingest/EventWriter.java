package dev.belay.internal.store.ingest;

import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.jdbc.BatchOperation;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Stores incoming events, and passes their new deliveries to the dispatcher. */
public final class EventWriter {
  private final Database database;
  private final GroupCommitWriter writer;
  private final InstantSource clock;
  private final InsertEventsOperation insertOperation = new InsertEventsOperation();
  private volatile Consumer<List<DeliveryJob>> jobListener = _ -> {};

  public EventWriter(Database database, GroupCommitWriter writer, InstantSource clock) {
    this.database = database;
    this.writer = writer;
    this.clock = clock;
  }

  /** {@code jobListener} receives the new deliveries of each commit, on the writer's thread. */
  public void setJobListener(Consumer<List<DeliveryJob>> jobListener) {
    this.jobListener = jobListener;
  }

  public void notifyJobListener(List<DeliveryJob> jobs) {
    if (!jobs.isEmpty()) {
      jobListener.accept(jobs);
    }
  }

  /**
   * Commits {@code incomingEvents} in one transaction. The future completes once they are durable.
   */
  public CompletableFuture<List<AdmissionResult>> storeEvents(List<IncomingEvent> incomingEvents) {
    Optional<String> storageFailure = database.findStorageFailure();
    if (storageFailure.isPresent()) {
      return CompletableFuture.failedFuture(new LedgerException(storageFailure.get()));
    }
    long sizeBytes = 0;
    for (IncomingEvent incomingEvent : incomingEvents) {
      sizeBytes += incomingEvent.event().payload().body().length;
    }
    return writer
        .submit(insertOperation, incomingEvents, sizeBytes)
        .thenApply(results -> {
          var admissionResults = new ArrayList<AdmissionResult>(results.size());
          results.forEach(result -> admissionResults.add(result.admissionResult()));
          return admissionResults;
        });
  }

  /**
   * Stores an event in the caller's transaction on {@code connection}. PostgreSQL only. Blocking.
   */
  public AdmissionResult storeInTransaction(Connection connection, IncomingEvent incomingEvent)
      throws SQLException {
    return database.runInCallerTransaction(
        connection,
        sql -> {
          EventInsertBatch.Result result =
              EventInsertBatch.storeEvents(
                      sql, database.getEventIndex(), List.of(incomingEvent), clock.millis())
                  .getFirst();
          database.notifyOnCommit(
              sql, result.jobs().stream().map(DeliveryJob::destination).toList());
          return result.admissionResult();
        });
  }

  private final class InsertEventsOperation
      implements BatchOperation<List<IncomingEvent>, List<EventInsertBatch.Result>> {
    @Override
    public Stage getStage() {
      return Stage.INGEST;
    }

    @Override
    public List<List<EventInsertBatch.Result>> execute(
        SqlConnection sql, List<List<IncomingEvent>> requests) throws SQLException {
      var allEvents = new ArrayList<IncomingEvent>(requests.size());
      requests.forEach(allEvents::addAll);
      List<EventInsertBatch.Result> results =
          EventInsertBatch.storeEvents(sql, database.getEventIndex(), allEvents, clock.millis());
      var resultsByRequest = new ArrayList<List<EventInsertBatch.Result>>(requests.size());
      int startIndex = 0;
      for (List<IncomingEvent> request : requests) {
        resultsByRequest.add(results.subList(startIndex, startIndex + request.size()));
        startIndex += request.size();
      }
      return resultsByRequest;
    }

    @Override
    public void onCommitted(List<List<EventInsertBatch.Result>> resultsByRequest) {
      var jobs = new ArrayList<DeliveryJob>(resultsByRequest.size());
      resultsByRequest.forEach(results -> results.forEach(result -> jobs.addAll(result.jobs())));
      notifyJobListener(jobs);
    }
  }
}
