package dev.belay.internal.dispatch.queue;

import dev.belay.internal.dispatch.attempt.Downtime;
import dev.belay.internal.event.PauseHistory;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.ClockRepair;
import dev.belay.internal.store.delivery.UptimeRepository;
import dev.belay.spi.EventLoopScheduler;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records a running node's uptime, and detects when its wall clock steps forward or back. A forward
 * step, a suspended process and a database outage all appear as a gap between two calls of {@link
 * #tick}. It runs on the event loop.
 */
public final class ClockMonitor implements Downtime {
  private static final Logger LOG = LoggerFactory.getLogger(ClockMonitor.class);

  /**
   * The longest gap between two ticks that still counts as uptime. It is also the interval between
   * two writes of the uptime.
   */
  private static final long INTERVAL_MILLIS = 5_000;

  private final EventLoopScheduler loop;
  private final UptimeRepository uptimeRepository;
  private final ClockRepair clockRepair;
  private Map<String, PauseHistory> downtimeByKey = Map.of();
  private long lastTickAtMillis;
  private long lastWriteAtMillis;
  private long lastReadingMillis = Long.MIN_VALUE;

  /**
   * The earliest time to which the clock has stepped back since the uptime was last written, or
   * {@link Long#MAX_VALUE} if it has not stepped back.
   */
  private long steppedBackToMillis = Long.MAX_VALUE;

  private boolean writing;
  private boolean repairing;

  /** Initially true, since the clock may have stepped back while no node ran. */
  private boolean needsRepair = true;

  public ClockMonitor(EventStore store, EventLoopScheduler loop) {
    this.loop = loop;
    this.uptimeRepository = new UptimeRepository(store.getContext());
    this.clockRepair = new ClockRepair(store.getContext());
  }

  /** Returns the current time in milliseconds, and records whether the clock has stepped back. */
  public long readClock() {
    long nowMillis = loop.millis();
    if (nowMillis + ClockRepair.TOLERANCE_MILLIS < lastReadingMillis) {
      LOG.warn(
          "The clock stepped back by {} ms. Correcting the due times of open deliveries.",
          lastReadingMillis - nowMillis);
      steppedBackToMillis = Math.min(steppedBackToMillis, nowMillis);
      needsRepair = true;
    }
    lastReadingMillis = nowMillis;
    return nowMillis;
  }

  @Override
  public PauseHistory getPeriods(String uptimeKey, long nowMillis) {
    return isUptimeContinuous(nowMillis) ? downtimeByKey.getOrDefault(uptimeKey, ALWAYS) : ALWAYS;
  }

  /**
   * Records uptime for {@code servedKeys}, and repairs due times after a backward clock step. Call
   * it once per second while the database responds.
   */
  public void tick(Set<String> servedKeys) {
    long nowMillis = readClock();
    if (needsRepair && !repairing) {
      repairDueTimes();
    }
    boolean continuous = isUptimeContinuous(nowMillis);
    if (continuous) {
      lastTickAtMillis = nowMillis;
    }
    if (!writing
        && !(continuous
            && nowMillis - lastWriteAtMillis < INTERVAL_MILLIS
            && downtimeByKey.keySet().equals(servedKeys))) {
      writeUptime(servedKeys, continuous);
    }
  }

  private boolean isUptimeContinuous(long nowMillis) {
    return steppedBackToMillis == Long.MAX_VALUE
        && Math.abs(nowMillis - lastTickAtMillis) <= INTERVAL_MILLIS;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback handles failure.
  private void writeUptime(Set<String> servedKeys, boolean continuous) {
    var maxGapMillis = new HashMap<String, Long>();
    servedKeys.forEach(key ->
        maxGapMillis.put(
            key, continuous && downtimeByKey.containsKey(key) ? 3 * INTERVAL_MILLIS : 0));
    long reportedReadingMillis = steppedBackToMillis;
    writing = true;
    uptimeRepository
        .recordUptime(maxGapMillis, reportedReadingMillis)
        .whenCompleteAsync(
            (snapshot, failure) -> {
              writing = false;
              downtimeByKey = failure == null ? snapshot.downtime() : Map.of();
              if (failure == null) {
                lastWriteAtMillis = snapshot.recordedAt();
                lastTickAtMillis = lastWriteAtMillis;
                if (steppedBackToMillis == reportedReadingMillis) {
                  steppedBackToMillis = Long.MAX_VALUE;
                }
              }
            },
            loop);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback handles failure.
  private void repairDueTimes() {
    needsRepair = false;
    repairing = true;
    clockRepair
        .repairDeliveries()
        .whenCompleteAsync(
            (repairedCount, failure) -> {
              repairing = false;
              // Repeat until no row changes: a transaction that began before the clock step can
              // commit after the repair has scanned its rows.
              needsRepair |= failure != null || repairedCount > 0;
            },
            loop);
  }
}
