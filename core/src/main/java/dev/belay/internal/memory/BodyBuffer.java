package dev.belay.internal.memory;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates a request body in an array that grows only after its memory is reserved. A declared
 * length alone reserves nothing. Not thread-safe.
 */
public final class BodyBuffer {
  private static final byte[] EMPTY = {};

  /**
   * The maximum size that is declared for a body of unknown length, so that it counts as a small
   * request until it exceeds this size.
   */
  private static final int INITIAL_DECLARED_BYTES = 64 << 10;

  private final MemoryReservation reservation;
  private final int maxLength;
  private final boolean lengthKnown;
  private int declaredMaxBytes;
  private int requestedBytes;
  private byte[] bytes = EMPTY;
  private int length;

  /**
   * Creates an empty buffer.
   *
   * @param maxLength at most {@link MemoryBudget#getMaxRequestBytes}
   * @param lengthKnown whether {@code maxLength} is the declared length
   */
  public BodyBuffer(MemoryReservation reservation, int maxLength, boolean lengthKnown) {
    this.reservation = reservation;
    this.maxLength = maxLength;
    this.lengthKnown = lengthKnown;
    declaredMaxBytes = lengthKnown ? maxLength : Math.min(maxLength, INITIAL_DECLARED_BYTES);
    reservation.declareMaxBodyBytes(declaredMaxBytes);
  }

  public int getLength() {
    return length;
  }

  /**
   * Appends {@code chunk}, which must not take the body past {@code maxLength}. Returns false if
   * there is no memory for it: then call {@link #awaitMemory}, and append it again.
   */
  public boolean tryAppend(ByteBuffer chunk) {
    int chunkLength = chunk.remaining();
    if (length + chunkLength > bytes.length && !tryGrow(length + chunkLength)) {
      return false;
    }
    chunk.get(bytes, length, chunkLength);
    length += chunkLength;
    if (length < maxLength) {
      reservation.recordProgress(chunkLength);
    }
    return true;
  }

  /** Completes with whether the memory that {@link #tryAppend} lacked was reserved in time. */
  public CompletableFuture<Boolean> awaitMemory() {
    // A large body waits once, for all its remaining bytes. Otherwise other requests would overtake
    // it each time that its array grows.
    if (lengthKnown && maxLength > MemoryReservation.LARGE_REQUEST_BYTES) {
      requestedBytes = maxLength;
    }
    return reservation.awaitBody(requestedBytes);
  }

  /** Returns the whole body, or null if its reservation has been evicted. */
  public byte @Nullable [] completeBody() {
    if (!reservation.completeBody(length)) {
      return null;
    }
    bytes = length < bytes.length ? Arrays.copyOf(bytes, length) : bytes;
    return bytes;
  }

  private boolean tryGrow(int minCapacity) {
    if (minCapacity > declaredMaxBytes) {
      declaredMaxBytes = maxLength;
      reservation.declareMaxBodyBytes(declaredMaxBytes);
    }
    // After a successful wait, the requested bytes are already reserved.
    if (minCapacity > requestedBytes) {
      // Growing copies the array, so grow to the full length once a quarter of it is needed, while
      // the copy is still small.
      boolean growsToEnd = lengthKnown && minCapacity > maxLength / 4;
      requestedBytes =
          growsToEnd
              ? maxLength
              : (int) Math.clamp(bytes.length * 3L / 2, minCapacity, declaredMaxBytes);
      if (!reservation.tryReserveBody(requestedBytes)) {
        return false;
      }
    }
    bytes = Arrays.copyOf(bytes, requestedBytes);
    return true;
  }
}
