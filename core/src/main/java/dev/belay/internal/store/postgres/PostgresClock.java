package dev.belay.internal.store.postgres;

import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.spi.EventLoopScheduler;
import java.sql.SQLException;

/** Estimates the database server's clock from periodic measurements. */
final class PostgresClock {
  /** A change of an offset below this tolerance is treated as measurement error. */
  private static final long TOLERANCE_MILLIS = 20;

  private volatile long monotonicOffsetMillis;
  private volatile long systemOffsetMillis;
  private boolean measured;

  /**
   * Returns the database's time in epoch milliseconds. The estimate is unaffected by steps of the
   * system clock, but drifts unless {@link #measureOffset} is called regularly.
   */
  long estimateFromMonotonicClock(EventLoopScheduler loop) {
    return loop.getMonotonicMillis() + monotonicOffsetMillis;
  }

  /**
   * Returns the database's time in epoch milliseconds, for a function instance, which measures the
   * offset once and whose monotonic clock can be suspended.
   */
  long estimateFromSystemClock(EventLoopScheduler loop) {
    return loop.millis() + systemOffsetMillis;
  }

  /**
   * Measures the offsets of the local clocks from the database's clock. Returns whether the
   * database's clock may have stepped back, which is always true for the first call.
   */
  boolean measureOffset(SqlConnection sql) throws SQLException {
    long beforeMillis = MonotonicClock.getMillis();
    long databaseMillis =
        sql.queryLong("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
    long afterMillis = MonotonicClock.getMillis();
    long estimateMillis = databaseMillis + (afterMillis - beforeMillis) / 2;
    long maxErrorMillis = TOLERANCE_MILLIS + afterMillis - beforeMillis;
    long newSystemOffsetMillis = estimateMillis - System.currentTimeMillis();
    if (Math.abs(newSystemOffsetMillis - systemOffsetMillis) > maxErrorMillis) {
      systemOffsetMillis = newSystemOffsetMillis;
    }
    long stepMillis = estimateMillis - afterMillis - monotonicOffsetMillis;
    if (Math.abs(stepMillis) > maxErrorMillis) {
      monotonicOffsetMillis = estimateMillis - afterMillis;
    }
    boolean steppedBack = !measured || stepMillis < -maxErrorMillis;
    measured = true;
    return steppedBack;
  }
}
