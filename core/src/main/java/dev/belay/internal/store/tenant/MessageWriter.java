package dev.belay.internal.store.tenant;

import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.ingest.EventWriter;
import dev.belay.internal.store.jdbc.BatchOperation;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.LedgerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Runs a {@link Processor} in the transactions that store tenants' messages, and passes their
 * deliveries to the dispatcher.
 *
 * @param <I> a request to publish
 * @param <O> its result
 */
public final class MessageWriter<I, O> {
  /** Decides what to store for each request. It may be called again after a rollback. */
  public interface Processor<I, O> {
    /**
     * Returns a result for each of a group commit's {@code requests}. Called only on the writer's
     * thread.
     */
    List<O> processBatch(MessageTransaction transaction, List<I> requests) throws SQLException;

    /**
     * Processes {@code request} on an application's thread. {@code transaction} may contain the
     * application's uncommitted changes.
     */
    O processInCallerTransaction(MessageTransaction transaction, I request) throws SQLException;
  }

  private final StoreContext store;
  private final EventWriter eventWriter;
  private final Processor<I, O> processor;
  private final PublishOperation publishOperation = new PublishOperation();

  MessageWriter(StoreContext store, EventWriter eventWriter, Processor<I, O> processor) {
    this.store = store;
    this.eventWriter = eventWriter;
    this.processor = processor;
  }

  /** Does not block. The future completes on the writer's thread, once the message is durable. */
  public CompletableFuture<O> publish(I request, long sizeBytes) {
    Optional<String> storageFailure = store.database().findStorageFailure();
    return storageFailure.isPresent()
        ? CompletableFuture.failedFuture(new LedgerException(storageFailure.get()))
        : store.writer().submit(publishOperation, request, sizeBytes);
  }

  /** Publishes in a transaction that {@link #runTransaction} has started. */
  public interface Callback<T> {
    T run(SqlConnection sql, MessageTransaction transaction) throws SQLException;
  }

  /** Runs {@code callback} on the writer's thread, and blocks until its messages are durable. */
  public <T> T runTransaction(Callback<T> callback) {
    store
        .database()
        .findStorageFailure()
        .ifPresent(failure -> {
          throw new LedgerException(failure);
        });
    Map.Entry<T, List<DeliveryJob>> result =
        store.commit(sql -> {
          var transaction = new MessageTransaction(sql, store);
          return Map.entry(callback.run(sql, transaction), transaction.getNewJobs());
        });
    eventWriter.notifyJobListener(result.getValue());
    return result.getKey();
  }

  /** Stores a message in the caller's transaction. PostgreSQL only. Blocking. */
  public O publishInTransaction(Connection connection, I request) throws SQLException {
    Database database = store.database();
    return database.runInCallerTransaction(
        connection,
        sql -> {
          var transaction = new MessageTransaction(sql, store);
          O result = processor.processInCallerTransaction(transaction, request);
          database.notifyOnCommit(
              sql, transaction.getNewJobs().stream().map(DeliveryJob::destination).toList());
          return result;
        });
  }

  private final class PublishOperation implements BatchOperation<I, O> {
    /** The jobs of the most recent {@code execute} call. Any earlier call was rolled back. */
    private List<DeliveryJob> newJobs = List.of();

    /**
     * The INGEST stage runs before the same commit's changes to endpoints, so the processor never
     * caches uncommitted subscriptions.
     */
    @Override
    public Stage getStage() {
      return Stage.INGEST;
    }

    @Override
    public List<O> execute(SqlConnection sql, List<I> requests) throws SQLException {
      var transaction = new MessageTransaction(sql, store);
      List<O> results = processor.processBatch(transaction, requests);
      newJobs = transaction.getNewJobs();
      return results;
    }

    @Override
    public void onCommitted(List<O> results) {
      List<DeliveryJob> committedJobs = newJobs;
      newJobs = List.of();
      eventWriter.notifyJobListener(committedJobs);
    }
  }
}
