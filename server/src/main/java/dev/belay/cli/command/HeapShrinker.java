package dev.belay.cli.command;

import dev.belay.internal.concurrent.DaemonThreads;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Runs a full garbage collection whenever the committed heap has grown. Otherwise the serial
 * collector grows the heap to its maximum size, nearly all of it garbage.
 */
final class HeapShrinker implements Runnable {
  private static final long POLL_INTERVAL_MILLIS = 100;

  private final LongSupplier heapSizeBytes;
  private final Runnable garbageCollector;
  private long lastSizeBytes;

  HeapShrinker(LongSupplier heapSizeBytes, Runnable garbageCollector) {
    this.heapSizeBytes = heapSizeBytes;
    this.garbageCollector = garbageCollector;
    this.lastSizeBytes = heapSizeBytes.getAsLong();
  }

  /**
   * Starts polling if {@code belay.trimHeap} is true. The launcher sets that property unless the
   * user has set the heap size.
   */
  static void startIfEnabled() {
    if (Boolean.getBoolean("belay.trimHeap")) {
      var shrinker = new HeapShrinker(Runtime.getRuntime()::totalMemory, System::gc);
      var _ =
          Executors.newSingleThreadScheduledExecutor(DaemonThreads.createFactory("heap"))
              .scheduleWithFixedDelay(
                  shrinker, POLL_INTERVAL_MILLIS, POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void run() {
    if (heapSizeBytes.getAsLong() > lastSizeBytes) {
      garbageCollector.run();
    }
    lastSizeBytes = heapSizeBytes.getAsLong();
  }
}
