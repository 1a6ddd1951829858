package dev.belay.http.internal.server;

/** The size, time and connection limits of one ingress event loop. */
public record IngressLimits(int maxConnections) {
  static final int MAX_REQUEST_LINE_BYTES = 16 << 10;
  static final int MAX_HEADER_BYTES = 64 << 10;
  static final int MAX_HEADER_COUNT = 256;

  /**
   * The keep-alive timeout. It exceeds the idle timeout of load balancers, so that the load
   * balancer closes the connection first.
   */
  static final long IDLE_TIMEOUT_MILLIS = 75_000;

  /**
   * How long a rejected request's body is read and discarded, so that the client can read the
   * response.
   */
  static final long LINGER_TIMEOUT_MILLIS = 5_000;

  static final int MAX_LINGER_BYTES = 64 << 20;

  /**
   * Returns the limits for {@code heapBytes}. A TLS connection needs more memory for its buffers
   * and keys.
   */
  public static IngressLimits forHeap(long heapBytes, boolean tlsEnabled) {
    return new IngressLimits((int) Math.min(10_000, heapBytes / ((tlsEnabled ? 128 : 64) << 10)));
  }
}
