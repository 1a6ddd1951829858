package dev.belay.server.http;

import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.function.BiFunction;

/**
 * Reads request bodies, within a size limit per request and a memory budget for all requests.
 * Vert.x's {@code BodyHandler} has no such budget.
 */
public final class BodyReader {
  /** The memory that a request uses in addition to its body. */
  private static final int OVERHEAD_BYTES = 2048;

  /**
   * The number of copies of a body in memory: the read buffer, the byte array and the parsed form.
   */
  private static final int BODY_COPY_COUNT = 3;

  private static final int MAX_INITIAL_CAPACITY = 16 << 10;

  /**
   * The source name under which the budget accounts for these requests. It is not a valid name for
   * a configured source, so it cannot collide with one.
   */
  private static final String RESERVATION_SOURCE_NAME = "@api";

  private final MemoryBudget budget;
  private final int unbudgetedBytes;

  /**
   * Creates a reader that reserves nothing for the first {@code unbudgetedBytes} of each body, so
   * that large requests cannot block small ones.
   */
  public BodyReader(MemoryBudget budget, int unbudgetedBytes) {
    this.budget = budget;
    this.unbudgetedBytes = unbudgetedBytes;
  }

  /**
   * Reads the body and passes it to {@code handler}. Its memory stays reserved until {@code
   * handler} completes, and until the end of any commit that has retained the reservation.
   */
  public <T> Future<T> readBody(
      HttpServerRequest request,
      int maxBytes,
      BiFunction<byte[], MemoryReservation, Future<T>> handler) {
    String contentLength = request.getHeader("Content-Length");
    long declaredBytes = contentLength == null ? 0 : Long.parseLong(contentLength);
    if (declaredBytes > maxBytes) {
      throw createTooLargeException(maxBytes);
    }
    var accumulator =
        new BodyAccumulator(maxBytes, (int) Math.min(declaredBytes, MAX_INITIAL_CAPACITY));
    if (request.isEnded()) {
      accumulator.finish();
    } else {
      if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
        request.response().writeContinue();
      }
      request
          .handler(accumulator::appendChunk)
          .exceptionHandler(_ ->
              accumulator.bodyPromise.tryFail(
                  new HttpStatusException(ErrorType.MALFORMED, "The request body is incomplete.")))
          .endHandler(_ -> accumulator.finish())
          .resume();
    }
    return accumulator
        .bodyPromise
        .future()
        .compose(body -> handler.apply(body, accumulator.reservation))
        .andThen(_ -> accumulator.reservation.close());
  }

  /**
   * Reads and discards the rest of the body, because a client that is disconnected while it is
   * still writing never sees the response.
   */
  static void discardUnreadBody(HttpServerRequest request) {
    if (!request.isEnded()) {
      request.handler(_ -> {}).resume();
      if (request.headers().contains(HttpHeaders.EXPECT)) {
        // After Expect: 100-continue the client may never send the body. Close the connection, or
        // its next request would be parsed as that body.
        request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      }
    }
  }

  private static HttpStatusException createTooLargeException(int maxBytes) {
    return new HttpStatusException(
        ErrorType.TOO_LARGE, "The request body is over the limit of " + maxBytes + " bytes.");
  }

  /** The state of reading one request body. It is accessed only on the request's event loop. */
  private final class BodyAccumulator {
    final Promise<byte[]> bodyPromise = Promise.promise();
    final MemoryReservation reservation = budget.openReservation(RESERVATION_SOURCE_NAME, 0, null);
    final Buffer buffer;
    final int maxBytes;
    long reservedBytes;

    BodyAccumulator(int maxBytes, int initialCapacity) {
      this.maxBytes = maxBytes;
      this.buffer = Buffer.buffer(initialCapacity);
    }

    void appendChunk(Buffer chunk) {
      if (bodyPromise.future().isComplete()) {
        return;
      }
      long sizeBytes = (long) buffer.length() + chunk.length();
      if (sizeBytes > maxBytes) {
        bodyPromise.fail(createTooLargeException(maxBytes));
      } else if (sizeBytes > unbudgetedBytes && !reserveMemory(sizeBytes - unbudgetedBytes)) {
        bodyPromise.fail(
            new HttpStatusException(ErrorType.UNAVAILABLE, "too many requests are waiting"));
      } else {
        buffer.appendBuffer(chunk);
      }
    }

    void finish() {
      bodyPromise.tryComplete(buffer.getBytes());
    }

    private boolean reserveMemory(long budgetedBytes) {
      // Cap the reservation so that a single request always fits, however small the heap is.
      long requiredBytes =
          Math.min(BODY_COPY_COUNT * budgetedBytes + OVERHEAD_BYTES, budget.getMaxRequestBytes());
      long additionalBytes = requiredBytes - reservedBytes;
      reservedBytes = requiredBytes;
      return reservation.reserveByEviction(additionalBytes);
    }
  }
}
