package dev.belay.internal.store.sqlite;

import dev.belay.internal.concurrent.DaemonThreads;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Moves SQLite calls off virtual threads. A native call pins its carrier thread, so a few long
 * queries would otherwise stall every virtual thread in the process.
 */
final class PlatformThreads {
  /** Never shut down, because its threads end when they are idle. */
  private static final Executor EXECUTOR =
      Executors.newCachedThreadPool(DaemonThreads.createFactory("sqlite"));

  interface SqliteCall<T> {
    T run() throws SQLException;
  }

  private PlatformThreads() {}

  /**
   * Runs {@code call} on a platform thread and waits for it. An interrupt does not end the wait.
   */
  static <T> T call(SqliteCall<T> call) throws SQLException {
    if (!Thread.currentThread().isVirtual()) {
      return call.run();
    }
    var result = new CompletableFuture<T>();
    EXECUTOR.execute(() -> {
      try {
        result.complete(call.run());
      } catch (Throwable failure) {
        result.completeExceptionally(new CompletionException(failure));
      }
    });
    try {
      return result.join();
    } catch (CompletionException exception) {
      switch (exception.getCause()) {
        case SQLException cause -> throw cause;
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw exception;
      }
    }
  }
}
