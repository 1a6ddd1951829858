package dev.belay.testing.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.Answer;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.operations.Operations;
import dev.belay.spi.DestinationType;
import dev.belay.spi.Transport;
import dev.belay.spi.TransportContext;
import dev.belay.testing.Polling;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.awaitility.core.ThrowingRunnable;

/** A running Belay with one source and one destination, which uses its type's real transport. */
public final class ConformanceNode implements AutoCloseable {
  public static final String DESTINATION_NAME = "out";
  public static final String EVENT_TYPE = "order.paid";

  /** The longest interval between the probes of an open circuit breaker. */
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(10);

  private final OffsetClockScheduler clock;
  private final Transport transport;
  private final Belay belay;

  /** Starts Belay on the embedded database in {@code dataDirectory}. */
  public ConformanceNode(
      Path dataDirectory, DestinationSettings settings, OffsetClockScheduler clock) {
    this(dataDirectory, settings, clock, UnaryOperator.identity());
  }

  ConformanceNode(
      Path dataDirectory,
      DestinationSettings settings,
      OffsetClockScheduler clock,
      UnaryOperator<Transport> transportDecorator) {
    this.clock = clock;
    this.transport = createTransport(settings);
    this.belay =
        Belay.builder()
            .set("database", dataDirectory.toString())
            .loop(clock)
            .transport(transportDecorator.apply(transport))
            .source(
                "in",
                source ->
                    source
                        .provider("none")
                        .set("id", "query:id")
                        .set("type", "query:type")
                        .set("key", "query:key")
                        .to(DESTINATION_NAME))
            .destination(DESTINATION_NAME, options -> settings.options().forEach(options::set))
            .start();
  }

  public Operations getOperations() {
    return belay.operations();
  }

  public EventId postEvent(String key, String body) {
    return postEvent(key, body.getBytes(UTF_8), Headers.NONE);
  }

  public EventId postEvent(String key, byte[] body, Headers headers) {
    String query =
        "id=%s&type=%s&key=%s"
            .formatted(UUID.randomUUID(), EVENT_TYPE, URLEncoder.encode(key, UTF_8));
    Answer response = belay.receive("in", new Request("POST", query, headers, body, null));
    assertThat(response.status()).isEqualTo(200);
    return EventId.parse(new String(response.body(), UTF_8).replaceAll("(?s).*(evt_\\w+).*", "$1"))
        .orElseThrow();
  }

  public EventDetails getEventDetails(EventId id) {
    return getOperations().findEventDetails(id).orElseThrow();
  }

  public DeliverySummary getDelivery(EventId id) {
    return getEventDetails(id).deliveries().getFirst();
  }

  public void replayDeliveries(DeliveryState state) {
    getOperations()
        .startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY,
                Map.of("state", state.getExternalName()),
                false,
                "test replay",
                false,
                null));
  }

  /** Waits for {@code expectedState}, and fails at once on an unexpected dead letter. */
  public DeliverySummary waitForState(EventId id, DeliveryState expectedState) {
    waitUntilAsserted(() -> {
      if (expectedState != DeliveryState.DEAD) {
        requireNotDead(id);
      }
      EventDetails details = getEventDetails(id);
      assertThat(details.deliveries().getFirst().state())
          .as("the state after the attempts %s", details.attempts())
          .isEqualTo(expectedState);
    });
    return getDelivery(id);
  }

  /** Waits for {@code attemptCount} attempts that all fail, and returns their errors. */
  public List<String> waitForErrors(EventId id, int attemptCount) {
    waitUntilAsserted(() -> {
      requireNotDead(id);
      assertThat(getEventDetails(id).attempts()).hasSizeGreaterThanOrEqualTo(attemptCount);
    });
    return getEventDetails(id).attempts().stream()
        .map(attempt -> assertThat(attempt.error()).as("the error of %s", attempt).isNotNull())
        .map(assertion -> assertion.actual())
        .toList();
  }

  /** Polls {@code assertion}, and advances the clock so that no probe or retry takes real time. */
  public void waitUntilAsserted(ThrowingRunnable assertion) {
    Polling.waitUntilAsserted(() -> {
      try {
        assertion.run();
      } catch (AssertionError failure) {
        clock.advance(PROBE_INTERVAL);
        throw failure;
      }
    });
  }

  @Override
  public void close() throws Exception {
    belay.close();
    if (transport instanceof AutoCloseable closeable) {
      closeable.close();
    }
  }

  /** Throws an exception that is not an {@link AssertionError}, which ends the polling. */
  private void requireNotDead(EventId id) {
    DeliverySummary delivery = getDelivery(id);
    if (delivery.state() == DeliveryState.DEAD) {
      throw new IllegalStateException("Unexpected dead letter: " + delivery.deadLetterReason());
    }
  }

  private static Transport createTransport(DestinationSettings settings) {
    for (DestinationType<?> type : ServiceLoader.load(DestinationType.class)) {
      if (settings.options().containsKey(type.getName())) {
        return type.createTransport(new TransportContext(settings.environment())).orElseThrow();
      }
    }
    throw new IllegalArgumentException(
        "No destination type is named by the options " + settings.options().keySet());
  }
}
