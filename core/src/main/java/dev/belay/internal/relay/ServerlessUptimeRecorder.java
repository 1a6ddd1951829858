package dev.belay.internal.relay;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.dispatch.attempt.Downtime;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.UptimeRepository;
import dev.belay.model.QueueId;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Records the uptime of destinations that cloud functions and workers serve. Those run only when
 * invoked, so only a gap of more than an hour between invocations counts as downtime. Thread-safe.
 * Its calls block.
 */
final class ServerlessUptimeRecorder {
  private static final long MAX_GAP_MILLIS = Duration.ofHours(1).toMillis();
  private static final long WRITE_INTERVAL_MILLIS = 60_000;

  private final UptimeRepository uptimeRepository;
  private final EventLoopScheduler clock;
  private UptimeRepository.DowntimeSnapshot snapshot =
      new UptimeRepository.DowntimeSnapshot(0, Map.of());

  ServerlessUptimeRecorder(EventStore store, EventLoopScheduler clock) {
    this.uptimeRepository = new UptimeRepository(store.getContext());
    this.clock = clock;
  }

  /** Records that the queues are served now, and returns their downtime. */
  synchronized Downtime recordUptime(Collection<String> queueNames) {
    var maxGapMillis = new HashMap<String, Long>();
    queueNames.forEach(queueName ->
        maxGapMillis.put(Downtime.getUptimeKey(new QueueId(queueName)), MAX_GAP_MILLIS));
    if (Math.abs(clock.millis() - snapshot.recordedAt()) > WRITE_INTERVAL_MILLIS
        || !snapshot.downtime().keySet().containsAll(maxGapMillis.keySet())) {
      snapshot = Futures.await(uptimeRepository.recordUptime(maxGapMillis, Long.MAX_VALUE));
    }
    UptimeRepository.DowntimeSnapshot currentSnapshot = snapshot;
    return (key, nowMillis) ->
        nowMillis - currentSnapshot.recordedAt() > MAX_GAP_MILLIS
            ? Downtime.ALWAYS
            : currentSnapshot.downtime().getOrDefault(key, Downtime.ALWAYS);
  }
}
