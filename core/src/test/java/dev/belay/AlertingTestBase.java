package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.alerting.AlertNotification;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.model.Message;
import dev.belay.model.QueueId;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.TrafficPoint;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Runs Belay with an alert channel and a destination {@code shop}, whose responses the test
 * controls.
 */
abstract class AlertingTestBase extends EmbeddedBelayTestBase {
  private static final String UNUSED_URL = "http://127.0.0.1:1/unused";

  final List<Message> channelMessages = new CopyOnWriteArrayList<>();
  final List<Message> heartbeats = new CopyOnWriteArrayList<>();
  volatile Function<Message, AttemptResult> shopResponder = _ -> createAttemptResult(200);
  volatile int channelStatus = 200;

  final Transport fakeTransport =
      new Transport() {
        @Override
        public String getTypeName() {
          return HttpTarget.TYPE_NAME;
        }

        @Override
        public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
          if (!new QueueId(destination.name()).isAlertChannel()) {
            return CompletableFuture.completedFuture(shopResponder.apply(message));
          }
          int status = channelStatus;
          if ("heartbeat".equals(message.event().type())) {
            heartbeats.add(message);
          } else if (status == 200) {
            channelMessages.add(message);
          }
          return CompletableFuture.completedFuture(createAttemptResult(status));
        }
      };

  static AttemptResult createAttemptResult(int status) {
    return status == 200
        ? AttemptResult.Accepted.fromHandler(null)
        : new AttemptResult.HttpError(status, new byte[0], null);
  }

  Consumer<BelayBuilder> configureAlerts(Map<String, ?> rules) {
    var effectiveRules = new HashMap<String, Object>(rules);
    effectiveRules.putIfAbsent("low-disk", "off");
    return builder ->
        builder
            .transport(fakeTransport)
            .source("in", source -> source.to("shop"))
            .destination("shop", destination -> destination.url(UNUSED_URL))
            .set(
                "alerts",
                Map.of(
                    "channels",
                    Map.of("ops", Map.of("url", UNUSED_URL)),
                    "heartbeat",
                    UNUSED_URL,
                    "rules",
                    effectiveRules));
  }

  void startWithAlerts(Consumer<BelayBuilder> customizer) {
    startBelay(configureAlerts(Map.of()).andThen(customizer));
  }

  void startWithAlerts() {
    startWithAlerts(_ -> {});
  }

  List<String> listFiringAlertKeys() {
    return belay.watching().getFiringAlerts().stream().map(Alert::formatKey).toList();
  }

  /**
   * Returns the key of each alert notification, prefixed with "+" if it fired and "-" if it
   * cleared.
   */
  List<String> listNotifications() {
    return channelMessages.stream()
        .map(message -> AlertNotification.parse(message.event().payload().body()))
        .map(notification -> (notification.firing() ? "+" : "-") + notification.alert().formatKey())
        .toList();
  }

  /**
   * Retries {@code assertion} while advancing the clock, so that background tasks run sooner. The
   * clock advances at most 30 seconds in total, so no rule's window can elapse unobserved.
   */
  void advanceClockUntilAsserted(Runnable assertion) {
    var remainingStepCount = new AtomicInteger(75);
    waitUntilAsserted(() -> {
      clock.advance(ofMillis(remainingStepCount.getAndDecrement() > 0 ? 400 : 0));
      assertion.run();
    });
  }

  Alert awaitAlert(String key) {
    advanceClockUntilAsserted(() -> assertThat(listFiringAlertKeys()).contains(key));
    return belay.watching().getFiringAlerts().stream()
        .filter(alert -> alert.formatKey().equals(key))
        .findFirst()
        .orElseThrow();
  }

  void awaitAlertCleared(String key) {
    advanceClockUntilAsserted(() -> assertThat(listFiringAlertKeys()).doesNotContain(key));
  }

  long sumTraffic(ToLongFunction<TrafficPoint> metric) {
    return belay.watching().readTraffic(MetricScope.ALL, ofDays(3), ofHours(1)).stream()
        .mapToLong(metric)
        .sum();
  }

  /**
   * Blocks until the alert rules have been evaluated again. Causes a conflict at {@code source},
   * and waits for the resulting alert.
   */
  void awaitRuleEvaluation(String source) {
    belay.receive(source, createRequest("twice", "a", "k"));
    belay.receive(source, createRequest("twice", "b", "k"));
    awaitAlert("conflicts " + source);
  }
}
