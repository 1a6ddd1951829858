package dev.belay.internal.store;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.delivery.DeadLetterRepository;
import dev.belay.internal.store.delivery.DeliveryRepository;
import dev.belay.internal.store.delivery.DueTimeRepository;
import dev.belay.internal.store.delivery.OutcomeRepository;
import dev.belay.internal.store.delivery.PauseRepository;
import dev.belay.internal.store.delivery.PullRepository;
import dev.belay.internal.store.delivery.RetryRescheduler;
import dev.belay.internal.store.ingest.EventWriter;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BulkActionRepository;
import dev.belay.internal.store.operations.SearchRepository;
import dev.belay.internal.store.retention.RetentionRepository;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.model.LedgerException;
import dev.belay.spi.EventLoopScheduler;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * The entry point to all stored data: one group-commit writer, a read executor and the
 * repositories.
 */
public final class EventStore {
  private final StoreContext context;
  private final EventWriter eventWriter;
  private final DeliveryRepository deliveryRepository;
  private final DeadLetterRepository deadLetterRepository;
  private final PullRepository pullRepository;
  private final DueTimeRepository dueTimeRepository;
  private final RetryRescheduler retryRescheduler;
  private final PauseRepository pauseRepository;
  private final SearchRepository searchRepository;
  private final BulkActionRepository bulkActionRepository;
  private final OutcomeRepository outcomeRepository;
  private final RejectionRepository rejectionRepository;
  private final RetentionRepository retentionRepository;

  /** The caller owns {@code database} and both executors, and must close them. */
  public EventStore(
      Database database,
      EventLoopScheduler clock,
      Executor writerExecutor,
      Executor readerExecutor) {
    var reader = new ReadExecutor(database, readerExecutor);
    var writer = new GroupCommitWriter(database, writerExecutor, clock);
    this.context = new StoreContext(writer, reader, database, clock);
    this.eventWriter = new EventWriter(database, writer, clock);
    this.deadLetterRepository = new DeadLetterRepository(context);
    this.deliveryRepository = new DeliveryRepository(context, deadLetterRepository);
    this.pullRepository = new PullRepository(context);
    this.dueTimeRepository = new DueTimeRepository(reader);
    this.retryRescheduler = new RetryRescheduler(context);
    this.pauseRepository = new PauseRepository(context);
    this.searchRepository = new SearchRepository(reader, database.getEventIndex());
    this.bulkActionRepository = new BulkActionRepository(context);
    this.outcomeRepository = new OutcomeRepository(writer, clock);
    this.rejectionRepository = new RejectionRepository(writer, reader);
    this.retentionRepository = new RetentionRepository(context);
  }

  public StoreContext getContext() {
    return context;
  }

  /** Creates the repositories for sending to tenants. */
  public TenantStore createTenantStore() {
    return new TenantStore(context, eventWriter, deadLetterRepository);
  }

  public EventWriter getEventWriter() {
    return eventWriter;
  }

  public DeliveryRepository getDeliveryRepository() {
    return deliveryRepository;
  }

  public DeadLetterRepository getDeadLetterRepository() {
    return deadLetterRepository;
  }

  public PullRepository getPullRepository() {
    return pullRepository;
  }

  public DueTimeRepository getDueTimeRepository() {
    return dueTimeRepository;
  }

  public RetryRescheduler getRetryRescheduler() {
    return retryRescheduler;
  }

  public PauseRepository getPauseRepository() {
    return pauseRepository;
  }

  public SearchRepository getSearchRepository() {
    return searchRepository;
  }

  public BulkActionRepository getBulkActionRepository() {
    return bulkActionRepository;
  }

  public OutcomeRepository getOutcomeRepository() {
    return outcomeRepository;
  }

  public RejectionRepository getRejectionRepository() {
    return rejectionRepository;
  }

  public RetentionRepository getRetentionRepository() {
    return retentionRepository;
  }

  /** Returns why new events cannot be committed, or empty if they can. */
  public Optional<String> findIngestionFailure() {
    return context.database().findStorageFailure().or(context.writer()::getFailureMessage);
  }

  /**
   * Runs database maintenance, and probes a failed writer. Call it a few times per second.
   * Blocking.
   */
  public void runMaintenance() {
    GroupCommitWriter writer = context.writer();
    if (writer.getFailureMessage().isPresent()) {
      Futures.await(writer.probeWrite());
    }
    try {
      context.database().runMaintenance(context.reader(), writer);
    } catch (SQLException exception) {
      throw new LedgerException(
          "database maintenance failed: " + exception.getMessage(), exception);
    }
  }

  /**
   * Writes a consistent copy of the database to {@code file}, which must be missing or empty.
   * Blocking.
   */
  public void createBackup(Path file) {
    try {
      context.database().createBackup(file);
    } catch (SQLException exception) {
      throw new LedgerException("the backup failed: " + exception.getMessage(), exception);
    }
  }
}
