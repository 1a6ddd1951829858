package dev.belay.internal.concurrent;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Blocking access to the results of futures. */
public final class Futures {
  private Futures() {}

  /** Returns a future that completes when all of {@code futures} have completed. */
  public static CompletableFuture<Void> allOf(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** Waits for {@code future}, and rethrows a {@link RuntimeException} without its wrapper. */
  public static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException exception) {
      throw exception.getCause() instanceof RuntimeException cause ? cause : exception;
    }
  }
}
