package dev.belay.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.ContentPurge;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.ErasureRepository;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the phases of the erasures that have their selection. One instance serves all erasures of a
 * node, so that they share one limit on their rate of work, and can share a purge. Thread-safe.
 */
final class EraseStep implements BulkActionStep {
  private static final Logger LOG = LoggerFactory.getLogger(EraseStep.class);
  private static final long PROGRESS_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  private final StoreContext store;
  private final ErasureRepository repository;
  private final IngestionPacer pacer;

  /** The erasures that reached their last phase before {@link #purge} started. */
  private final Set<Long> coveredIds = new HashSet<>();

  /** The erasures that reached it later, and need the next purge. */
  private final Set<Long> waitingIds = new HashSet<>();

  private final Set<Long> purgedIds = new HashSet<>();
  private @Nullable ContentPurge purge;
  private long nextProgressNanos = System.nanoTime();

  EraseStep(EventStore store) {
    this.store = store.getContext();
    this.repository = new ErasureRepository(store.getContext());
    this.pacer = new IngestionPacer(store.getBulkActionRepository()::readLastSeq);
  }

  @Override
  public Collection<String> run(BulkActionState action, Job.Pacing pacing) {
    if (!pacer.awaitNextStep()) {
      return List.of();
    }
    long startNanos = System.nanoTime();
    long blockedNanos = 0;
    Set<String> queueNames = Set.of();
    switch (requireNonNull(action.phase())) {
      case SELECTING ->
          throw new IllegalArgumentException("Action " + action.id() + " is still selecting.");
      case ERASING ->
          queueNames =
              repository.eraseNextEvents(action, pacing.maxItemCount(), pacing.delayMillis());
      case ERASING_NOTIFICATIONS -> queueNames = repository.eraseNextNotifications(action);
      case REINDEXING -> repository.reindexNextBlock(action);
      case PURGING -> blockedNanos = runPurgeStep(action);
    }
    pacer.recordStep(startNanos, blockedNanos);
    return queueNames;
  }

  /**
   * Returns how long the step blocked the writer. A purge's progress is only in memory, so it
   * starts again after a restart.
   */
  private synchronized long runPurgeStep(BulkActionState action) {
    if (purgedIds.contains(action.id())) {
      repository.finishErasure(action);
      purgedIds.remove(action.id());
      return 0;
    }
    if (!coveredIds.contains(action.id())) {
      waitingIds.add(action.id());
    }
    try {
      if (purge == null) {
        purge = store.database().startPurge();
        coveredIds.addAll(waitingIds);
        waitingIds.clear();
      }
      ContentPurge.StepResult result = purge.runStep();
      if (result.isFinished()) {
        purge = null;
        purgedIds.addAll(coveredIds);
        coveredIds.clear();
      } else if (System.nanoTime() - nextProgressNanos >= 0) {
        nextProgressNanos = System.nanoTime() + PROGRESS_INTERVAL_NANOS;
        repository.recordPurgeProgress(List.copyOf(coveredIds), result.percent());
      }
      return result.writerBlockedNanos();
    } catch (SQLException exception) {
      LOG.warn(
          "An erasure cannot purge the database, and will retry: action={} cause=\"{}\"",
          action.id(),
          exception.getMessage());
      throw new LedgerException("the purge failed: " + exception.getMessage(), exception);
    }
  }
}
