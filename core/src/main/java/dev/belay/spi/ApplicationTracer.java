package dev.belay.spi;

import org.jspecify.annotations.Nullable;

/**
 * Adapts an application's tracing library, so that Belay's spans join the application's traces.
 * Belay calls it on the application's threads, on handlers' threads and on virtual threads.
 */
public interface ApplicationTracer {
  /** The role of a span in its trace. */
  enum SpanKind {
    /** Receives a webhook request. */
    SERVER,
    /** Publishes an event. */
    PRODUCER,
    /** Runs a handler. */
    CONSUMER
  }

  /**
   * A span in another process, or one that has ended.
   *
   * @param traceId 32 hexadecimal digits
   * @param spanId 16 hexadecimal digits
   */
  record RemoteParent(String traceId, String spanId, boolean sampled) {}

  /** The period in which a span is its thread's current span. */
  interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  /** A span that has started. */
  interface Span {
    /** Returns the span's W3C {@code traceparent}. Belay ignores an invalid value. */
    String getTraceparent();

    /** Sets an attribute. */
    void setAttribute(String name, String value);

    /** Marks the span as failed. */
    void recordFailure(Throwable failure);

    /** Makes this the current span of the calling thread, until the result is closed. */
    Scope makeCurrent();

    /** Ends the span. */
    void end();
  }

  /** Returns whether the calling thread has a current span. */
  boolean hasCurrentSpan();

  /**
   * Starts a span.
   *
   * @param parent null for a child of the current span, or for a new trace if there is none
   */
  Span startSpan(String name, SpanKind kind, @Nullable RemoteParent parent);
}
