package dev.belay.internal.ingest;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.belay.internal.event.RequestMetadata;
import dev.belay.internal.ingest.source.RejectionResponder;
import dev.belay.internal.ingest.source.RequestRejectedException;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.model.Request;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/**
 * Tracks the deadline and the working memory of a request between its arrival and its commit. Used
 * by one thread at a time.
 *
 * <p>A processing step reserves memory before it allocates. If the memory is unavailable, the step
 * throws {@link MemoryUnavailableException}. Everything that was derived from the body is then
 * discarded, and processing restarts when the memory has been granted.
 */
final class PendingRequest {
  /**
   * How long a request may wait for a worker and for working memory, if its sender retries. This
   * timeout plus the commit timeout is less than three seconds.
   */
  static final Duration MAX_WAIT = ofMillis(800);

  /** A request whose sender never retries is rejected this long before the sender's timeout. */
  private static final Duration TIMEOUT_MARGIN = ofSeconds(1);

  /** The estimated heap size of the objects of one request and its event, excluding their text. */
  private static final int OVERHEAD_BYTES = 2 << 10;

  /** Has no stack trace, since it is thrown under load. */
  static final class MemoryUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private MemoryUnavailableException() {
      super(null, null, false, false);
    }
  }

  final Request request;

  /**
   * Whether this request has taken a permit from the source's rate limiter, so that a restart does
   * not take another.
   */
  boolean ratePermitRequested;

  private final SourceDefinition.Sender sender;
  private final MemoryReservation reservation;

  private final InstantSource clock;
  private final long arrivalNanos = System.nanoTime();
  private final Instant arrivalTime;
  private Instant deadline;

  private boolean lacksMemory;
  private long headerBytes;
  private long inflatedBytes;
  private long batchBytes;
  private long temporaryBytes;

  PendingRequest(
      Request request,
      SourceDefinition.Sender sender,
      MemoryReservation reservation,
      InstantSource clock) {
    this.request = request;
    this.sender = sender;
    this.reservation = reservation;

    this.clock = clock;
    arrivalTime = clock.instant();
    deadline = arrivalTime.plus(getMaxWait(sender));
  }

  static Duration getMaxWait(SourceDefinition.Sender sender) {
    if (sender.retries()) {
      return MAX_WAIT;
    }
    return Collections.max(List.of(MAX_WAIT, sender.timeout().minus(TIMEOUT_MARGIN)));
  }

  /** Returns whether the request has to call {@link #awaitMemory} before its next step. */
  boolean lacksMemory() {
    return lacksMemory;
  }

  /** Throws {@link RequestRejectedException} if the deadline has passed. */
  void checkDeadline() {
    if (clock.instant().isAfter(deadline)) {
      throw new RequestRejectedException(RejectionResponder.OVERLOADED);
    }
  }

  /**
   * Moves the deadline to at least {@code MAX_WAIT} from now. Called after a certificate download,
   * which has its own timeout.
   */
  void extendDeadline() {
    deadline = Collections.max(List.of(deadline, clock.instant().plus(MAX_WAIT)));
  }

  /**
   * Starts or restarts processing by reserving memory for the headers, the query and a copy of
   * each.
   */
  void resetAndReserveHeaderMemory() {
    int queryLength = request.query() == null ? 0 : request.query().length();
    headerBytes = OVERHEAD_BYTES + 2L * (request.headers().countCharacters() + queryLength);
    inflatedBytes = 0;
    batchBytes = 0;
    temporaryBytes = 0;
    reserveWorkingBytes();
  }

  void reserveInflatedBodyMemory(long bytes) {
    inflatedBytes = bytes;
    reserveWorkingBytes();
  }

  void reserveBatchMemory(long bytes) {
    batchBytes += bytes;
    reserveWorkingBytes();
  }

  /**
   * Reserves memory that one step uses and then frees. Steps run one at a time, so the reservation
   * is the largest requested amount, not the sum.
   */
  void reserveTemporaryMemory(long bytes) {
    temporaryBytes = Math.max(temporaryBytes, bytes);
    reserveWorkingBytes();
  }

  /**
   * Blocks until the memory is granted, if a step has thrown {@link MemoryUnavailableException}.
   *
   * @throws RequestRejectedException if the deadline passes first
   */
  void awaitMemory() {
    if (lacksMemory) {
      long maxWaitMillis = Duration.between(clock.instant(), deadline).toMillis();
      if (!reservation.awaitWorkingBytes(getWorkingBytes(), maxWaitMillis).join()) {
        throw new RequestRejectedException(RejectionResponder.MEMORY_EXHAUSTED);
      }
      lacksMemory = false;
    }
  }

  /**
   * Returns the commit's metadata, and releases all memory except what the commit holds: the
   * events, and the JDBC driver's copy of {@code storedBody}.
   */
  @SuppressWarnings("ReferenceEquality") // If the arrays differ, storedBody is the inflated body.
  RequestMetadata prepareCommit(byte[] storedBody, boolean verified) {
    inflatedBytes = storedBody == request.body() ? 0 : inflatedBytes;
    temporaryBytes = storedBody.length;
    reservation.shrinkWorkingBytes(getWorkingBytes());
    Long senderTimeoutMillis =
        sender.retries()
            ? null
            : Duration.between(clock.instant(), arrivalTime.plus(sender.timeout())).toMillis();
    return new RequestMetadata(arrivalNanos, verified, senderTimeoutMillis, reservation);
  }

  private long getWorkingBytes() {
    return headerBytes + inflatedBytes + batchBytes + temporaryBytes;
  }

  private void reserveWorkingBytes() {
    if (!reservation.tryReserveWorkingBytes(getWorkingBytes())) {
      lacksMemory = true;
      throw new MemoryUnavailableException();
    }
  }
}
