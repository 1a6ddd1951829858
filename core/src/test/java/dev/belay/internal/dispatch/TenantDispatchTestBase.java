package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;

import dev.belay.testing.FakeReceiver;
import dev.belay.testing.TestEventBuilder;
import dev.belay.testing.VirtualTimeTestBase;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.extractor.Extractors;

/** Adds helpers for tests of delivery to tenants' endpoints. */
abstract class TenantDispatchTestBase extends VirtualTimeTestBase {
  private int eventCounter;

  void restartWithOutboundSettings(String outboundSettings) {
    endpointResolver.configure(outboundSettings);
    engine.restartWithEndpoints(endpointResolver, endpointResolver.outboundConfig.tenantLimits());
    clock.advance(ofMillis(20));
  }

  List<TestEventBuilder> createEvents(String queueName, int count) {
    return IntStream.range(0, count)
        .mapToObj(_ -> event("m" + eventCounter++).to(queueName))
        .toList();
  }

  /**
   * Creates {@code count} tenants, each with one endpoint at {@code endpointReceiver}. Returns
   * their queue names.
   */
  String[] createTenants(String prefix, int count, FakeReceiver endpointReceiver) {
    return IntStream.range(0, count)
        .mapToObj(i -> endpointResolver.putEndpoint(prefix + i, "ep", endpointReceiver))
        .toArray(String[]::new);
  }

  void sendToAllQueues(String[] queueNames, int eventCount) {
    engine.ingest(
        IntStream.range(0, eventCount)
            .mapToObj(_ -> event("m" + eventCounter++).to(queueNames))
            .toList());
  }

  /**
   * Ingests one event, and returns the milliseconds until {@code endpointReceiver} gets a request.
   */
  long measureLatencyMillis(TestEventBuilder eventBuilder, FakeReceiver endpointReceiver) {
    int initialRequestCount = endpointReceiver.getRequests().size();
    long startMillis = clock.millis();
    engine.ingest(eventBuilder);
    while (endpointReceiver.getRequests().size() == initialRequestCount
        && clock.millis() < startMillis + 60_000) {
      clock.advance(ofMillis(1));
    }
    return clock.millis() - startMillis;
  }

  long measureLatencyMillis(String queueName, FakeReceiver endpointReceiver) {
    return measureLatencyMillis(createEvents(queueName, 1).getFirst(), endpointReceiver);
  }

  int countActiveEndpoints() {
    return ((Map<?, ?>)
            Extractors.byName("endpoints.endpointsByQueueName").apply(engine.getDispatcher()))
        .size();
  }
}
