package dev.belay.spring;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.ingest.MemoryBoundedIngress;
import dev.belay.internal.ingest.MemoryBoundedIngress.EarlyRejection;
import dev.belay.internal.memory.BodyBuffer;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/** Reads unauthenticated request bodies, within limits on size, transfer rate and memory. */
final class BoundedBodyReader {
  private static final int CHUNK_BYTES = 8 << 10;

  private final LongSupplier monotonicMillis;

  BoundedBodyReader(LongSupplier monotonicMillis) {
    this.monotonicMillis = monotonicMillis;
  }

  /**
   * Reads a body into memory from {@code reservation}, and blocks while no memory is available.
   *
   * @param declaredLength the Content-Length, or -1 if unknown
   * @param maxLength the source's {@code max-body}
   * @throws IOException if the client disconnects or its body is malformed
   */
  byte[] read(
      InputStream input,
      long declaredLength,
      int maxLength,
      MemoryBudget budget,
      MemoryReservation reservation)
      throws IOException, RejectedException {
    boolean lengthKnown = declaredLength >= 0;
    long limit = lengthKnown ? declaredLength : maxLength;
    if (limit > maxLength) {
      throw new RejectedException(EarlyRejection.TOO_LARGE);
    }
    int capacity = (int) Math.min(limit, budget.getMaxRequestBytes());
    var body = new BodyBuffer(reservation, capacity, lengthKnown);
    long startMillis = monotonicMillis.getAsLong();
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int readCount; (readCount = readChunk(input, chunk)) >= 0; ) {
      long length = (long) body.getLength() + readCount;
      if (length > capacity) {
        throw new RejectedException(
            length > limit ? EarlyRejection.TOO_LARGE : EarlyRejection.OVERLOADED);
      }
      if (monotonicMillis.getAsLong() - startMillis
          > MemoryBoundedIngress.READ_TIMEOUT_MILLIS
              + length * 1000 / MemoryBoundedIngress.MIN_BYTES_PER_SECOND) {
        throw new RejectedException(EarlyRejection.TOO_SLOW);
      }
      while (!body.tryAppend(ByteBuffer.wrap(chunk, 0, readCount))) {
        long waitStartMillis = monotonicMillis.getAsLong();
        if (!body.awaitMemory().join()) {
          throw new RejectedException(EarlyRejection.OVERLOADED);
        }
        startMillis += monotonicMillis.getAsLong() - waitStartMillis;
      }
    }
    return requireNonNull(body.completeBody());
  }

  private static int readChunk(InputStream input, byte[] chunk)
      throws IOException, RejectedException {
    try {
      return input.read(chunk);
    } catch (IOException exception) {
      // A servlet container wraps its read timeout in its own exception type.
      for (Throwable cause = exception; cause != null; cause = cause.getCause()) {
        if (cause instanceof SocketTimeoutException || cause instanceof TimeoutException) {
          throw new RejectedException(EarlyRejection.TOO_SLOW);
        }
      }
      throw exception;
    }
  }

  static final class RejectedException extends Exception {
    private static final long serialVersionUID = 1;

    final EarlyRejection reason;

    RejectedException(EarlyRejection reason) {
      super(null, null, false, false);
      this.reason = reason;
    }
  }
}
