package dev.belay.model;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The entry point through which a web server passes webhook requests to Belay. No method blocks.
 * Thread-safe.
 */
public interface WebhookIngress {
  /**
   * Returns the maximum body size of {@code source} in bytes, or null if there is no such source.
   */
  @Nullable Integer bodyLimit(String source);

  /**
   * Verifies and stores a request, and returns the response. A 2xx to an event means that it is on
   * disk; a handshake stores nothing. The future always completes normally, and callbacks on it
   * must not block.
   */
  CompletableFuture<Answer> receive(String source, Request request);
}
