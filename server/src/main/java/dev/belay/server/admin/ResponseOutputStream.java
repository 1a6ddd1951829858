package dev.belay.server.admin;

import dev.belay.internal.concurrent.MonotonicClock;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Writes a response one chunk at a time, and blocks until the socket has accepted each chunk. It
 * must not be used on an event loop.
 */
final class ResponseOutputStream extends OutputStream {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final Duration DEFAULT_WRITE_TIMEOUT = Duration.ofSeconds(30);
  private static final long CANCELLATION_CHECK_INTERVAL_MILLIS = 50;

  private final HttpServerResponse response;
  private final BooleanSupplier isCancelled;
  private final Duration writeTimeout;

  private Buffer chunk = Buffer.buffer();

  /** A blocked write fails once {@code isCancelled} returns true. */
  ResponseOutputStream(HttpServerResponse response, BooleanSupplier isCancelled) {
    this(response, isCancelled, DEFAULT_WRITE_TIMEOUT);
  }

  ResponseOutputStream(
      HttpServerResponse response, BooleanSupplier isCancelled, Duration writeTimeout) {
    this.writeTimeout = writeTimeout;
    this.response = response;
    this.isCancelled = isCancelled;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    chunk.appendBytes(bytes, offset, length);
    if (chunk.length() >= CHUNK_BYTES) {
      sendChunk();
    }
  }

  /** Sends the headers, if they are not sent yet, and the buffered bytes. */
  void sendChunk() throws IOException {
    if (!response.headWritten()) {
      response.setChunked(true);
    }
    awaitWrite(response.write(chunk));
    chunk = Buffer.buffer(Math.min(chunk.length(), 2 * CHUNK_BYTES));
  }

  /** Ends the response. */
  @Override
  public void close() throws IOException {
    awaitWrite(response.end(chunk));
  }

  private void awaitWrite(Future<Void> write) throws IOException {
    CompletableFuture<Void> future = write.toCompletionStage().toCompletableFuture();
    long deadlineMillis = MonotonicClock.getMillis() + writeTimeout.toMillis();
    while (true) {
      try {
        future.get(CANCELLATION_CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        return;
      } catch (TimeoutException exception) {
        if (isCancelled.getAsBoolean() || MonotonicClock.getMillis() >= deadlineMillis) {
          throw new IOException("the client has stopped reading", exception);
        }
      } catch (ExecutionException | InterruptedException exception) {
        throw new IOException("the response could not be written", exception);
      }
    }
  }
}
