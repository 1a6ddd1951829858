package dev.belay.internal.alerting;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.monitoring.AlertRepository;
import dev.belay.model.operations.Alert;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Updates the stored alerts to match those that are firing, and notifies the alert channels of each
 * change.
 */
final class AlertNotifier {
  private static final Logger LOG = LoggerFactory.getLogger(AlertNotifier.class);

  private final AlertRepository repository;
  private CompletableFuture<?> pendingWrite = CompletableFuture.completedFuture(null);

  AlertNotifier(AlertRepository repository) {
    this.repository = repository;
  }

  static void logNotification(AlertNotification notification) {
    Alert alert = notification.alert();
    if (notification.firing()) {
      LOG.warn("Alert {}: {} {}", alert.rule(), alert.summary(), alert.action());
    } else {
      LOG.info("Alert {} has cleared.", alert.formatKey());
    }
  }

  /**
   * Stores new alerts, reminders and cleared alerts together with their notifications. Does not
   * wait for the writes. If a write fails, the next evaluation finds the same change and retries
   * it.
   */
  synchronized void notifyChanges(
      List<Alert> firingAlerts, AlertSettings settings, long nowMillis) {
    if (!pendingWrite.isDone()) {
      return;
    }
    var storedByKey = new HashMap<String, AlertRepository.FiringAlert>();
    repository
        .readAll()
        .forEach(entry -> storedByKey.put(Alert.formatKey(entry.rule(), entry.subject()), entry));
    var writes = new ArrayList<CompletableFuture<?>>();
    for (Alert alert : firingAlerts) {
      AlertRepository.FiringAlert entry = storedByKey.remove(alert.formatKey());
      var notification = new AlertNotification(alert, true, Instant.ofEpochMilli(nowMillis));
      List<AlertChannel> channels = selectChannels(alert.rule(), settings);
      if (entry == null) {
        var newEntry =
            new AlertRepository.FiringAlert(
                alert.rule(),
                Objects.requireNonNullElse(alert.subject(), ""),
                alert.summary(),
                alert.since().toEpochMilli(),
                channels.isEmpty() ? 0 : nowMillis);
        writes.add(
            logIfChanged(
                repository.insertAlert(newEntry, notification.toIncomingEvents(channels)),
                notification));
      } else if (!channels.isEmpty() && isNotificationDue(entry, settings, nowMillis)) {
        writes.add(
            logIfChanged(
                repository.recordReminder(
                    entry, nowMillis, notification.toIncomingEvents(channels)),
                notification));
      }
    }
    for (AlertRepository.FiringAlert entry : storedByKey.values()) {
      var notification =
          new AlertNotification(toClearedAlert(entry), false, Instant.ofEpochMilli(nowMillis));
      List<AlertChannel> channels = entry.notifiedAt() == 0 ? List.of() : settings.channels();
      writes.add(
          logIfChanged(
              repository.deleteAlert(entry, notification.toIncomingEvents(channels)),
              notification));
    }
    pendingWrite = Futures.allOf(writes);
  }

  /**
   * Returns the channels to notify for {@code rule}. An alert about a failing channel is sent to no
   * channel, so that a failed notification cannot trigger more notifications.
   */
  private static List<AlertChannel> selectChannels(String rule, AlertSettings settings) {
    return rule.equals(AlertRule.ALERT_CHANNEL.toString()) ? List.of() : settings.channels();
  }

  private static boolean isNotificationDue(
      AlertRepository.FiringAlert entry, AlertSettings settings, long nowMillis) {
    return entry.notifiedAt() == 0
        || settings.rules().entrySet().stream()
            .filter(rule -> rule.getKey().toString().equals(entry.rule()))
            .flatMap(rule -> Stream.ofNullable(rule.getValue().repeatInterval()))
            .anyMatch(
                repeatInterval -> nowMillis - entry.notifiedAt() >= repeatInterval.toMillis());
  }

  private static Alert toClearedAlert(AlertRepository.FiringAlert entry) {
    return new Alert(
        entry.rule(),
        entry.subject().isEmpty() ? null : entry.subject(),
        entry.summary(),
        "Nothing.",
        Instant.ofEpochMilli(entry.firingSince()));
  }

  private static CompletableFuture<?> logIfChanged(
      CompletableFuture<Boolean> write, AlertNotification notification) {
    return write.thenAccept(changed -> {
      if (changed) {
        logNotification(notification);
      }
    });
  }
}
