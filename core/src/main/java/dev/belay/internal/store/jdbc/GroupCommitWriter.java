package dev.belay.internal.store.jdbc;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.model.LedgerException;
import dev.belay.spi.EventLoopScheduler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only writer of a node. It commits all pending writes in one transaction, and never delays a
 * commit to collect more. Futures complete on its thread, in the order in which their writes were
 * executed.
 */
public final class GroupCommitWriter {
  private static final Logger LOG = LoggerFactory.getLogger(GroupCommitWriter.class);
  private static final int MAX_BATCH_ITEMS = 2048;
  private static final long MAX_BATCH_BYTES = 8 << 20;
  private static final int MAX_CONTENTION_RETRIES = 5;
  private static final long MAX_CONTENTION_DELAY_MILLIS = 250;

  private record PendingWrite<I, O>(
      BatchOperation<I, O> operation,
      I item,
      long sizeBytes,
      CompletableFuture<O> result,
      int retryCount) {
    PendingWrite<I, O> withNextRetry() {
      return new PendingWrite<>(operation, item, sizeBytes, result, retryCount + 1);
    }
  }

  private final Database database;
  private final Executor executor;
  private final EventLoopScheduler loop;
  private final Queue<PendingWrite<?, ?>> pendingWrites = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean commitScheduled = new AtomicBoolean();
  private volatile @Nullable String failureMessage;

  public GroupCommitWriter(Database database, Executor executor, EventLoopScheduler loop) {
    this.database = database;
    this.executor = executor;
    this.loop = loop;
  }

  public <I, O> CompletableFuture<O> submit(
      BatchOperation<I, O> operation, I item, long sizeBytes) {
    var result = new CompletableFuture<O>();
    enqueue(new PendingWrite<>(operation, item, sizeBytes, result, 0));
    return result;
  }

  public <T> CompletableFuture<T> submit(SqlCallback<T> callback) {
    return submit(new CallbackOperation<>(BatchOperation.Stage.OTHER), callback, 0);
  }

  /**
   * Attempts a real write, so that a node that receives no events can still become ready again
   * after a failure.
   */
  public CompletableFuture<Integer> probeWrite() {
    return submit(
        new CallbackOperation<>(BatchOperation.Stage.INGEST),
        sql -> sql.update("UPDATE belay.migrations SET version = version WHERE version = 1"),
        0);
  }

  /** Returns why the latest commit failed, or empty if the database accepts writes. */
  public Optional<String> getFailureMessage() {
    return Optional.ofNullable(failureMessage);
  }

  private void enqueue(PendingWrite<?, ?> write) {
    pendingWrites.add(write);
    scheduleCommit();
  }

  private void scheduleCommit() {
    if (!commitScheduled.get()
        && !pendingWrites.isEmpty()
        && commitScheduled.compareAndSet(false, true)
        && !DaemonThreads.tryExecute(executor, this::commitNextBatch)) {
      commitScheduled.set(false);
      for (PendingWrite<?, ?> write; (write = pendingWrites.poll()) != null; ) {
        write.result().completeExceptionally(new LedgerException("the database is closed"));
      }
    }
  }

  private void commitNextBatch() {
    var batch = new ArrayList<PendingWrite<?, ?>>();
    try {
      long batchBytes = 0;
      for (PendingWrite<?, ?> write;
          batch.size() < MAX_BATCH_ITEMS
              && batchBytes < MAX_BATCH_BYTES
              && (write = pendingWrites.poll()) != null; ) {
        batch.add(write);
        batchBytes += write.sizeBytes();
      }
      batch.sort(Comparator.comparing(write -> write.operation().getStage()));
      commitBatch(batch);
    } catch (Throwable cause) {
      // An incomplete future would hold its caller's admission slot until a restart.
      var exception = new LedgerException("the database writer failed: " + cause, cause);
      batch.forEach(write -> write.result().completeExceptionally(exception));
      LOG.error("The database writer failed: batch_size={}", batch.size(), cause);
    } finally {
      commitScheduled.set(false);
      scheduleCommit();
    }
  }

  private void commitBatch(List<PendingWrite<?, ?>> batch) {
    var groups = new LinkedHashMap<BatchOperation<?, ?>, OperationGroup<?, ?>>();
    for (PendingWrite<?, ?> write : batch) {
      groups.computeIfAbsent(write.operation(), OperationGroup::new).add(write);
    }
    try {
      database.write(sql -> {
        for (OperationGroup<?, ?> group : groups.values()) {
          group.execute(sql);
        }
        return true;
      });
    } catch (Throwable cause) {
      handleCommitFailure(batch, cause);
      return;
    }
    // A commit that has only OTHER and CLAIM operations may have written nothing, so it does not
    // prove that the database has recovered.
    if (failureMessage != null
        && batch.getFirst().operation().getStage().compareTo(BatchOperation.Stage.OTHER) < 0) {
      failureMessage = null;
      LOG.info("The database accepts writes again.");
    }
    groups.values().forEach(OperationGroup::completeFutures);
  }

  /**
   * Bisects {@code batch} until the invalid or contended write is isolated, so that it does not
   * fail the others.
   */
  private void handleCommitFailure(List<PendingWrite<?, ?>> batch, Throwable cause) {
    Database.FailureCategory category =
        cause instanceof SQLException sqlException
            ? database.classifyFailure(sqlException)
            : Database.FailureCategory.ITEM;
    if (category != Database.FailureCategory.DATABASE && batch.size() > 1) {
      commitBatch(batch.subList(0, batch.size() / 2));
      commitBatch(batch.subList(batch.size() / 2, batch.size()));
      return;
    }
    if (category == Database.FailureCategory.CONTENTION
        && batch.getFirst().retryCount() < MAX_CONTENTION_RETRIES) {
      PendingWrite<?, ?> retriedWrite = batch.getFirst().withNextRetry();
      // The delay is random, so that two nodes that deadlocked do not retry simultaneously.
      loop.schedule(
          ThreadLocalRandom.current().nextLong(MAX_CONTENTION_DELAY_MILLIS),
          () -> enqueue(retriedWrite));
      return;
    }
    var exception =
        new LedgerException("the database could not commit: " + cause.getMessage(), cause);
    boolean preventsIngestion =
        category == Database.FailureCategory.DATABASE
            || (category == Database.FailureCategory.CORRUPTION
                && batch.getFirst().operation().getStage() == BatchOperation.Stage.INGEST);
    if (!preventsIngestion) {
      LOG.error("The database rejected a write.", cause);
    } else {
      if (failureMessage == null) {
        LOG.error("New events are rejected with 503, because {}", exception.getMessage());
      }
      failureMessage = exception.getMessage();
    }
    batch.forEach(write -> write.result().completeExceptionally(exception));
  }

  /** The writes of one batch that share an operation. */
  private static final class OperationGroup<I, O> {
    private final BatchOperation<I, O> operation;
    private final List<I> items = new ArrayList<>();
    private final List<CompletableFuture<O>> futures = new ArrayList<>();
    private List<O> results = List.of();

    OperationGroup(BatchOperation<I, O> operation) {
      this.operation = operation;
    }

    // Writes are grouped by their operation, which determines both types.
    @SuppressWarnings("unchecked")
    void add(PendingWrite<?, ?> write) {
      items.add((I) write.item());
      futures.add((CompletableFuture<O>) write.result());
    }

    void execute(SqlConnection sql) throws SQLException {
      results = operation.execute(sql, items);
    }

    void completeFutures() {
      try {
        operation.onCommitted(results);
      } catch (Throwable cause) {
        // The commit is durable, so its callers succeed. The dispatcher finds the new deliveries by
        // polling.
        LOG.error("A commit listener failed: stage={}", operation.getStage(), cause);
      }
      for (int i = 0; i < futures.size(); i++) {
        futures.get(i).complete(results.get(i));
      }
    }
  }

  /**
   * Runs a single callback. Unlike other operations, it is never batched with other items, although
   * it shares their transaction.
   */
  private static final class CallbackOperation<T> implements BatchOperation<SqlCallback<T>, T> {
    private final Stage stage;

    CallbackOperation(Stage stage) {
      this.stage = stage;
    }

    @Override
    public Stage getStage() {
      return stage;
    }

    @Override
    public List<T> execute(SqlConnection sql, List<SqlCallback<T>> callbacks) throws SQLException {
      return List.of(callbacks.getFirst().run(sql));
    }
  }
}
