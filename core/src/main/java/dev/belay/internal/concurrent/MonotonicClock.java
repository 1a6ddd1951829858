package dev.belay.internal.concurrent;

import java.util.concurrent.TimeUnit;

/**
 * Epoch milliseconds that never step: the system time at which this class was loaded, plus the time
 * elapsed since then according to {@link System#nanoTime}.
 */
public final class MonotonicClock {
  private static final long ORIGIN_MILLIS = System.currentTimeMillis();
  private static final long ORIGIN_NANOS = System.nanoTime();

  private MonotonicClock() {}

  public static long getMillis() {
    return ORIGIN_MILLIS + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - ORIGIN_NANOS);
  }
}
