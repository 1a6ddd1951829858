package dev.belay.http.internal.server;

import dev.belay.internal.ingest.MemoryBoundedIngress;
import dev.belay.internal.memory.MemoryReservation;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Tracks the timeout of one ingress connection and the memory that its decoder uses. */
final class IngressConnection {
  private static final long NO_DEADLINE = Long.MAX_VALUE;
  // The memory budget account for request headers. No source can have this name.
  private static final String HEADER_ACCOUNT_NAME = "";
  // The bytes that the decoder may buffer without a reservation, which is enough for typical
  // request headers. The connection limit already accounts for this memory.
  private static final int UNRESERVED_BYTES = 8 << 10;

  private final ChannelHandlerContext channelContext;
  private final MemoryBoundedIngress ingress;
  private final LongSupplier monotonicMillis;
  private final @Nullable String peerAddress;
  private final AccountingRequestDecoder decoder = new AccountingRequestDecoder(this);
  private @Nullable IngressRequestHandler requestHandler;
  private @Nullable MemoryReservation headerReservation;
  private long grantedBytes = UNRESERVED_BYTES;
  private long deadlineMillis;

  IngressConnection(
      HttpConnection connection, MemoryBoundedIngress ingress, LongSupplier monotonicMillis) {
    this.channelContext = ((ConnectionBase) connection).channelHandlerContext();
    this.ingress = ingress;
    this.monotonicMillis = monotonicMillis;
    this.peerAddress =
        connection.remoteAddress() == null ? null : connection.remoteAddress().hostAddress();
    setTimeout(MemoryBoundedIngress.READ_TIMEOUT_MILLIS);
    channelContext.pipeline().replace("httpDecoder", "httpDecoder", decoder);
  }

  /**
   * Returns whether the decoder may buffer {@code totalBytes}. The peak stays reserved until the
   * connection closes, because the decoder's buffers do not shrink.
   */
  boolean tryReserveDecoderMemory(long totalBytes) {
    if (totalBytes <= grantedBytes) {
      return true;
    }
    if (headerReservation == null) {
      headerReservation =
          ingress
              .getMemoryBudget()
              .openReservation(HEADER_ACCOUNT_NAME, 0, () -> getEventLoop().execute(this::close));
    }
    long additionalBytes = totalBytes - grantedBytes;
    grantedBytes = totalBytes;
    return headerReservation.reserveByEviction(additionalBytes);
  }

  /** Records a request that the decoder rejected. Vert.x sends the response. */
  void recordInvalidRequest(@Nullable String source, Throwable cause) {
    MemoryBoundedIngress.EarlyRejection reason =
        switch (cause) {
          case TooLongHttpLineException _ -> MemoryBoundedIngress.EarlyRejection.URL_TOO_LONG;
          case TooLongHttpHeaderException _ ->
              MemoryBoundedIngress.EarlyRejection.HEADERS_TOO_LARGE;
          default -> MemoryBoundedIngress.EarlyRejection.MALFORMED;
        };
    var _ = ingress.rejectRequest(Objects.toString(source, ""), peerAddress, reason);
  }

  void onHeadersStarted() {
    if (!isWaitingForServer()) {
      deadlineMillis =
          Math.min(
              deadlineMillis,
              monotonicMillis.getAsLong() + MemoryBoundedIngress.READ_TIMEOUT_MILLIS);
    }
  }

  /**
   * Starts the next request and returns true. If the channel is not writable, because the client
   * sends requests without reading the responses, closes the connection and returns false.
   */
  boolean tryStartRequest() {
    if (!channelContext.channel().isWritable()) {
      close();
      return false;
    }
    decoder.onRequestStarted();
    setTimeout(IngressLimits.IDLE_TIMEOUT_MILLIS);
    return true;
  }

  void onBodyStarted(IngressRequestHandler handler) {
    requestHandler = handler;
    setTimeout(MemoryBoundedIngress.READ_TIMEOUT_MILLIS);
  }

  /**
   * Stops or resumes reading from the socket. The Vert.x pause is unsuitable, because it keeps
   * reading until it has queued a megabyte or more. The read timeout is suspended while reading is
   * stopped.
   */
  void setReadEnabled(boolean enabled) {
    channelContext.channel().config().setAutoRead(enabled);
    if (enabled) {
      setTimeout(MemoryBoundedIngress.READ_TIMEOUT_MILLIS);
    } else {
      // The wait for memory has its own timeout.
      deadlineMillis = NO_DEADLINE;
    }
  }

  /**
   * Extends the deadline in proportion to {@code receivedBytes}, to at most one read timeout from
   * now.
   */
  void onBodyProgress(int receivedBytes) {
    deadlineMillis =
        Math.min(
            deadlineMillis + receivedBytes * 1000L / MemoryBoundedIngress.MIN_BYTES_PER_SECOND,
            monotonicMillis.getAsLong() + MemoryBoundedIngress.READ_TIMEOUT_MILLIS);
  }

  /** Clears the deadline, because ingestion has its own timeout. */
  void onBodyComplete() {
    requestHandler = null;
    deadlineMillis = NO_DEADLINE;
  }

  /** Sets the deadline to {@code timeoutMillis} from now. */
  private void setTimeout(long timeoutMillis) {
    deadlineMillis = monotonicMillis.getAsLong() + timeoutMillis;
  }

  void onResponse(long keepAliveMillis) {
    requestHandler = null;
    setTimeout(keepAliveMillis);
    if (decoder.isReadingHeaders()) {
      onHeadersStarted();
    }
  }

  /**
   * Returns whether the connection is waiting for memory or for ingestion, instead of for the
   * client.
   */
  boolean isWaitingForServer() {
    return deadlineMillis == NO_DEADLINE;
  }

  boolean isExpired(long nowMillis) {
    return nowMillis >= deadlineMillis;
  }

  void onTimeout() {
    if (requestHandler == null) {
      close();
    } else {
      requestHandler.reject(MemoryBoundedIngress.EarlyRejection.TOO_SLOW);
    }
  }

  /**
   * Closes the channel directly. The Vert.x close would wait indefinitely for a client that does
   * not read.
   */
  void close() {
    var _ = channelContext.flush().close();
  }

  void onClosed() {
    if (headerReservation != null) {
      headerReservation.close();
    }
    if (requestHandler != null) {
      requestHandler.discardBody();
    }
  }

  @Nullable String getPeerAddress() {
    return peerAddress;
  }

  Executor getEventLoop() {
    return channelContext.executor();
  }
}
