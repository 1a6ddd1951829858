package dev.belay.internal.operations;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.operations.BodyScanner;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.ExportRepository;
import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.SearchFilter;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import tools.jackson.databind.json.JsonMapper;

/** Opens exports, and holds the limits that all exports of one node share. Thread-safe. */
public final class ExportService {
  public static final int MAX_CONCURRENT_EXPORTS = 4;

  private final StoreContext store;
  private final MemoryBudget memoryBudget;
  private final StoredCredentialRedactor credentialRedactor;
  private final Semaphore exportPermits = new Semaphore(MAX_CONCURRENT_EXPORTS);
  private final Semaphore queryPermit = new Semaphore(1, true);
  private final IngestionPacer pacer;

  /** {@code memoryBudget} is that of requests, in which an export reserves each batch. */
  public ExportService(
      StoreContext store, MemoryBudget memoryBudget, StoredCredentialRedactor credentialRedactor) {
    this.credentialRedactor = credentialRedactor;
    this.store = store;
    this.memoryBudget = memoryBudget;
    this.pacer = new IngestionPacer(() -> new ExportRepository(store).readStoredRange().lastSeq());
  }

  /**
   * Opens and audits an export of the events that are stored now. The caller must close it. Blocks.
   *
   * @throws OperationException if {@code filter} selects deliveries, or too many exports are open
   */
  public EventExport openExport(SearchFilter filter) {
    SearchService.rejectDeliveryFilters(filter);
    new FilterTypoCheck(store, name -> credentialRedactor.sourceFinder().apply(name).isPresent())
        .validateFilter(filter);
    var repository = new ExportRepository(store);
    Range range = repository.readStoredRange();
    if (!exportPermits.tryAcquire()) {
      throw OperationException.conflict(
          "This node is at its limit of %d exports. Try again when one is done."
              .formatted(MAX_CONCURRENT_EXPORTS));
    }
    try {
      String target =
          filter.findEventId().map(id -> AuditTarget.ofEvent(id.toString())).orElse("events");
      Futures.await(
          new AuditLog(store).recordRead(AuditAction.EXPORT_READ, target, formatFilter(filter)));
    } catch (RuntimeException exception) {
      exportPermits.release();
      throw exception;
    }
    return new EventExport(
        this,
        new BodyScanner(store),
        repository,
        memoryBudget.openReservation("(export)", 0, null),
        filter,
        range,
        credentialRedactor.bindCurrentActor());
  }

  void releasePermit() {
    exportPermits.release();
  }

  /** Runs {@code query} when the pacer allows it, and no other export queries the database. */
  <T> T runPaced(Supplier<T> query) {
    queryPermit.acquireUninterruptibly();
    try {
      while (!pacer.awaitNextStep()) {
        // Each call waits for a part of the delay.
      }
      long startNanos = System.nanoTime();
      T result = query.get();
      pacer.recordStep(startNanos, /* blockedNanos= */ 0);
      return result;
    } finally {
      queryPermit.release();
    }
  }

  private static String formatFilter(SearchFilter filter) {
    Map<String, String> valuesByName = filter.toMap();
    BulkActionState.Definition.PERSONAL_FILTER_NAMES.forEach(
        name -> valuesByName.replace(name, BulkAction.REDACTED_VALUE));
    return JsonMapper.shared().writeValueAsString(valuesByName);
  }
}
