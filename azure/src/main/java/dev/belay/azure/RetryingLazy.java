package dev.belay.azure;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates a value on first use. Concurrent callers share one attempt, and a failure is not cached,
 * so an instance recovers from a database outage during its cold start.
 */
final class RetryingLazy<T> implements Supplier<T> {
  private final Supplier<T> factory;

  private final AtomicReference<@Nullable CompletableFuture<T>> valueFuture =
      new AtomicReference<>();

  RetryingLazy(Supplier<T> factory) {
    this.factory = factory;
  }

  /** Null before the first attempt to create the value, and after a failed attempt. */
  Optional<T> findValue() {
    return Optional.ofNullable(valueFuture.get()).map(future -> future.getNow(null));
  }

  @Override
  public T get() {
    var newFuture = new CompletableFuture<T>();
    CompletableFuture<T> existingFuture = valueFuture.compareAndExchange(null, newFuture);
    if (existingFuture != null) {
      try {
        return existingFuture.join();
      } catch (CompletionException exception) {
        throw exception.getCause() instanceof RuntimeException cause ? cause : exception;
      }
    }
    try {
      T value = factory.get();
      newFuture.complete(value);
      return value;
    } catch (RuntimeException | Error exception) {
      valueFuture.set(null);
      newFuture.completeExceptionally(exception);
      throw exception;
    }
  }
}
