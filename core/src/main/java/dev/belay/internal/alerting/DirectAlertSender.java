package dev.belay.internal.alerting;

import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.event.InternalEventFactory;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.model.operations.Alert;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the heartbeat and database outage notifications directly through a transport, without
 * storing them.
 */
final class DirectAlertSender {
  private static final Logger LOG = LoggerFactory.getLogger(DirectAlertSender.class);

  /**
   * How long a database outage must last before channels are notified. A failover is shorter, and
   * the {@code unavailable} rule reports its 503 responses.
   */
  private static final long OUTAGE_GRACE_PERIOD_MILLIS = 15_000;

  private static final long RETRY_DELAY_MILLIS = 30_000;

  private final TransportRegistry transports;

  /**
   * The outage alert that each channel was notified of. An entry is removed once the channel is
   * notified that the alert has cleared.
   */
  private final Map<String, Alert> notifiedAlertsByQueue = new ConcurrentHashMap<>();

  private final Map<String, Long> nextAttemptMillisByQueue = new ConcurrentHashMap<>();
  private volatile boolean heartbeatFailing;
  private long lastHeartbeatMillis;

  DirectAlertSender(TransportRegistry transports) {
    this.transports = transports;
  }

  /**
   * Notifies each channel once when the outage has lasted {@code OUTAGE_GRACE_PERIOD_MILLIS}, and
   * once when it has ended.
   *
   * @param outage the current database outage, or null if there is none
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A later call retries a failed send.
  void notifyOutage(@Nullable Alert outage, List<AlertChannel> channels, long nowMillis) {
    for (AlertChannel channel : channels) {
      String queueName = channel.destination().name();
      Alert notifiedAlert = notifiedAlertsByQueue.get(queueName);
      boolean firing =
          notifiedAlert == null
              && outage != null
              && nowMillis - outage.since().toEpochMilli() >= OUTAGE_GRACE_PERIOD_MILLIS;
      Alert alertToSend = firing ? outage : outage == null ? notifiedAlert : null;
      if (alertToSend == null || nowMillis < nextAttemptMillisByQueue.getOrDefault(queueName, 0L)) {
        continue;
      }
      nextAttemptMillisByQueue.put(queueName, nowMillis + RETRY_DELAY_MILLIS);
      sendEvent(
              channel.destination(),
              new AlertNotification(alertToSend, firing, Instant.ofEpochMilli(nowMillis))
                  .toEvent(channel.usesSlackFormat()))
          .thenAccept(result -> {
            if (result instanceof AttemptResult.Accepted) {
              notifiedAlertsByQueue.compute(queueName, (_, _) -> firing ? alertToSend : null);
              nextAttemptMillisByQueue.remove(queueName);
            }
          });
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The next heartbeat serves as the retry.
  void sendHeartbeatIfDue(AlertSettings.Heartbeat heartbeat, long nowMillis) {
    if (nowMillis - lastHeartbeatMillis < heartbeat.interval().toMillis()) {
      return;
    }
    lastHeartbeatMillis = nowMillis;
    var payload = new Payload("GET", /* query= */ null, Headers.NONE, new byte[0]);
    Event heartbeatEvent =
        InternalEventFactory.createBuilder(
                AlertNotification.SOURCE, Instant.ofEpochMilli(nowMillis), payload)
            .type("heartbeat")
            .build();
    sendEvent(
            AlertChannel.of("(heartbeat)", heartbeat.target(), false).destination(), heartbeatEvent)
        .thenAccept(result -> {
          boolean failed = !(result instanceof AttemptResult.Accepted);
          if (failed && !heartbeatFailing) {
            LOG.warn("The heartbeat failed: {}. Check alerts.heartbeat.", result.describe());
          }
          heartbeatFailing = failed;
        });
  }

  private CompletableFuture<AttemptResult> sendEvent(Destination destination, Event event) {
    var id = new EventId(0, ThreadLocalRandom.current().nextLong(1L << EventId.SALT_BITS));
    Transport transport = transports.findTransport(destination.target());
    return transport == null
        ? CompletableFuture.completedFuture(
            new AttemptResult.Failed("no transport can deliver to this target", true))
        : transport.send(destination, new Message(new DeliveryId(id, 0), event, 1, 0, false));
  }
}
