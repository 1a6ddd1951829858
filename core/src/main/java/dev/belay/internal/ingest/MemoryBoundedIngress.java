package dev.belay.internal.ingest;

import dev.belay.internal.memory.BodyBuffer;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.memory.MemoryReservation;
import dev.belay.model.Answer;
import dev.belay.model.Request;
import dev.belay.model.WebhookIngress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The ingress of Belay's own HTTP adapters, which read each body within the memory budget and the
 * timeouts below. No method blocks.
 */
public interface MemoryBoundedIngress extends WebhookIngress {
  /**
   * The timeout for reading the request line and headers, measured from the first byte. Also the
   * idle timeout between reads of the body.
   */
  long READ_TIMEOUT_MILLIS = 10_000;

  /** The minimum transfer rate of a request body. A slower upload fails with a read timeout. */
  int MIN_BYTES_PER_SECOND = 8 << 10;

  /**
   * Receives a request whose body was read into a {@link BodyBuffer} under {@code reservation}. The
   * caller closes the reservation after the response. If the database commit is still running then,
   * the memory stays reserved until the commit completes.
   */
  CompletableFuture<Answer> receive(String source, Request request, MemoryReservation reservation);

  /** Returns the budget that all requests share. */
  MemoryBudget getMemoryBudget();

  /** Returns how long an upload to {@code source} may wait for memory. */
  long getMaxMemoryWaitMillis(String source);

  /**
   * Records a request that the web server rejects before it has read the whole body, and returns
   * the response.
   */
  Answer rejectRequest(String source, @Nullable String peer, EarlyRejection reason);

  /** The reason why a request is rejected before its whole body has been read. */
  enum EarlyRejection {
    UNKNOWN_SOURCE,
    TOO_LARGE,
    TOO_SLOW,
    OVERLOADED,
    MALFORMED,
    URL_TOO_LONG,
    HEADERS_TOO_LARGE
  }
}
