package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Simulates a provider that retries each request, on a random node, until it is acknowledged. */
final class RetryingSender implements AutoCloseable {
  private static final Pattern EVENT_ID_PATTERN = Pattern.compile("evt_\\w+");
  private static final Duration TIMEOUT = ofMinutes(3);

  /** 404 is retryable because a fault can temporarily remove the source from a node. */
  private static final Pattern RETRYABLE_RESPONSE = Pattern.compile("HTTP/1.1 (404|503)");

  private final List<Integer> ports;
  private final Lock requestLock;
  private @Nullable MinimalHttpCodec codec;
  private String lastResponse = "";

  /** {@code requestLock} is held from signing a request until its response has been recorded. */
  RetryingSender(List<Integer> ports, Lock requestLock) {
    this.ports = ports;
    this.requestLock = requestLock;
  }

  /**
   * Sends {@code request} until it is acknowledged. Returns Belay's id for the event, or an empty
   * string if the response had none.
   */
  String send(Supplier<byte[]> request, Consumer<String> onAcknowledged) throws IOException {
    long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
    while (System.nanoTime() < deadlineNanos && !Thread.currentThread().isInterrupted()) {
      requestLock.lock();
      try {
        if (trySend(request.get())) {
          String id =
              EVENT_ID_PATTERN
                  .matcher(lastResponse)
                  .results()
                  .map(MatchResult::group)
                  .findFirst()
                  .orElse("");
          onAcknowledged.accept(id);
          return id;
        }
      } finally {
        requestLock.unlock();
      }
      close();
      LockSupport.parkNanos(ofMillis(100).toNanos());
    }
    throw new IllegalStateException(
        "an event was not acknowledged within %s; last response: %s"
            .formatted(TIMEOUT, lastResponse));
  }

  private boolean trySend(byte[] request) {
    lastResponse = "";
    try {
      if (codec == null) {
        int port = ports.get(ThreadLocalRandom.current().nextInt(ports.size()));
        codec =
            new MinimalHttpCodec(
                SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)),
                null);
      }
      codec.write(request);
      while (lastResponse.isEmpty()) {
        codec.readMessages(
            (message, _, end) -> lastResponse = new String(message, 0, end, ISO_8859_1));
      }
    } catch (IOException _) {
      return false;
    }
    if (lastResponse.startsWith("HTTP/1.1 200")) {
      return true;
    }
    if (!RETRYABLE_RESPONSE.matcher(lastResponse).lookingAt()) {
      throw new IllegalStateException("a valid request was rejected: " + lastResponse);
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    if (codec != null) {
      codec.close();
      codec = null;
    }
  }
}
