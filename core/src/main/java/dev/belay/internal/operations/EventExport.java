package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.ingest.verification.VerificationMarker;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.internal.store.jdbc.EventIndex.Range;
import dev.belay.internal.store.operations.BodyScanner;
import dev.belay.internal.store.operations.ExportRepository;
import dev.belay.internal.store.operations.ExportRepository.StoredEvent;
import dev.belay.internal.store.operations.ScanChunk;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events that match a filter, oldest first, in steps of bounded time and memory. It holds
 * no database connection between two steps. Not thread-safe.
 */
public final class EventExport implements AutoCloseable {
  private static final int MAX_CHUNK_EVENTS = 512;
  private static final int MAX_BATCH_EVENTS = 128;

  /** An estimate of the heap that an event needs for its headers and other fields. */
  private static final int METADATA_BYTES = 8 << 10;

  /** A small body is in memory three times, because PostgreSQL may send it in hexadecimal. */
  private static final int DRIVER_OVERHEAD_BYTES = 2 * ExportRepository.MAX_BATCH_BYTES;

  private static final long MEMORY_TIMEOUT_MILLIS = 1_000;

  private final ExportService service;
  private final BodyScanner scanner;
  private final ExportRepository repository;
  private final MemoryReservation reservation;
  private final SearchFilter filter;
  private final UnaryOperator<Event> credentialRedactor;

  /** Null when the scan is finished. */
  private @Nullable Range remainingRange;

  private List<EventSummary> pendingMatches = List.of();
  private long exportedCount;
  private long erasedCount;

  EventExport(
      ExportService service,
      BodyScanner scanner,
      ExportRepository repository,
      MemoryReservation reservation,
      SearchFilter filter,
      Range range,
      UnaryOperator<Event> credentialRedactor) {
    this.credentialRedactor = credentialRedactor;
    this.service = service;
    this.scanner = scanner;
    this.repository = repository;
    this.reservation = reservation;
    this.filter = filter;
    remainingRange = range;
  }

  public boolean isFinished() {
    return remainingRange == null && pendingMatches.isEmpty();
  }

  /** Passes the next events, which may be none, to {@code consumer}. Blocks. */
  public void runStep(BiConsumer<EventId, Event> consumer) {
    if (!pendingMatches.isEmpty()) {
      exportBatch(consumer);
    } else if (remainingRange != null) {
      scanChunk(remainingRange);
    }
  }

  public long getExportedCount() {
    return exportedCount;
  }

  /** Returns how many matching events were omitted, because they were erased or deleted. */
  public long getErasedCount() {
    return erasedCount;
  }

  /** Call it once. */
  @Override
  public void close() {
    reservation.close();
    service.releasePermit();
  }

  private void scanChunk(Range range) {
    ScanChunk<EventSummary> chunk =
        service.runPaced(() -> scanner.scanEvents(filter, range, MAX_CHUNK_EVENTS));
    pendingMatches = chunk.matches();
    remainingRange =
        chunk.isFinished() ? null : new Range(chunk.lastScannedId() + 1, range.lastSeq());
  }

  private void exportBatch(BiConsumer<EventId, Event> consumer) {
    List<EventSummary> batch = selectBatch();
    long heapBytes =
        DRIVER_OVERHEAD_BYTES
            + batch.stream().mapToLong(event -> (long) event.size() + METADATA_BYTES).sum();
    if (!Futures.await(reservation.awaitWorkingBytes(heapBytes, MEMORY_TIMEOUT_MILLIS))) {
      // The wait fails at once if its queue is full, so pause before the next step tries again.
      LockSupport.parkNanos(Duration.ofMillis(MEMORY_TIMEOUT_MILLIS).toNanos());
      return;
    }
    List<StoredEvent> events = service.runPaced(() -> repository.loadEvents(batch));
    for (StoredEvent stored : events) {
      Event event = credentialRedactor.apply(stored.event());
      consumer.accept(
          stored.id(), event.withHeaders(VerificationMarker.removeFrom(event.payload().headers())));
    }
    reservation.shrinkWorkingBytes(0);
    exportedCount += events.size();
    erasedCount += batch.size() - events.size();
    pendingMatches = pendingMatches.subList(batch.size(), pendingMatches.size());
  }

  /** Returns at least one event, and a large event alone. */
  private List<EventSummary> selectBatch() {
    int count = 1;
    long bodyBytes = pendingMatches.getFirst().size();
    for (; count < Math.min(pendingMatches.size(), MAX_BATCH_EVENTS); count++) {
      bodyBytes += pendingMatches.get(count).size();
      if (bodyBytes > ExportRepository.MAX_BATCH_BYTES) {
        break;
      }
    }
    return pendingMatches.subList(0, count);
  }
}
