package dev.belay.azure;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.azure.functions.HttpResponseMessage;
import dev.belay.azure.broker.EnqueuedMessage;
import dev.belay.azure.broker.TestServiceBus;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.model.EventId;
import dev.belay.model.Handler;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.operations.Operations;
import dev.belay.relay.RelayService;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reproduces the Terraform deployment on loopback: a queue, a database, and two function apps with
 * their access policies.
 */
final class AzureFixture implements AutoCloseable {
  private static final String CONFIG_YAML =
      """
      database: ${BELAY_DATABASE}
      trusted-proxies: [192.0.2.1]
      destinations:
        orders:
          service-bus: {connection-string: "${BELAY_SERVICE_BUS}", sessions: %s}
          worker: {timeout: 50s, concurrency: 2}
          ordered: true
          retry: [100ms, 100ms]
      """;

  private static final String SOURCES_YAML =
      """
      sources:
        carrier: {provider: hmac, secret: "${CARRIER_SECRET}", id: /id, key: /parcel, to: [orders]}
        listed: {provider: none, allow-ips: [198.51.100.7], to: [orders]}
      """;

  final TestServiceBus bus;
  final DatabaseLocation.Postgres database = TestPostgres.createDatabase();
  final Map<String, String> ingressSettings;
  final Map<String, String> workerSettings;
  final FunctionApp ingressApp;
  final FunctionApp workerApp;

  AzureFixture(boolean sessions) throws IOException {
    bus = new TestServiceBus(sessions);
    ingressSettings =
        createSettings(CONFIG_YAML.formatted(sessions) + SOURCES_YAML, TestServiceBus.SEND_POLICY);
    ingressSettings.put("CARRIER_SECRET", HmacRequestFactory.SECRET);
    workerSettings =
        createSettings(CONFIG_YAML.formatted(sessions), TestServiceBus.SEND_AND_LISTEN_POLICY);
    workerSettings.put("BELAY_DESTINATION", "orders");
    workerSettings.put("BELAY_HANDLER", OrderHandler.class.getName());
    ingressApp = new FunctionApp(ingressSettings);
    workerApp = new FunctionApp(workerSettings);
  }

  EventId postEvent(String body) {
    HttpResponseMessage response =
        new IngressFunctions(ingressApp).receive(HmacRequestFactory.createRequest(body));
    assertThat(response.getStatusCode()).isEqualTo(200);
    return parseEventId(response);
  }

  static EventId parseEventId(HttpResponseMessage response) {
    return EventId.parse(FakeHostResponse.getBodyText(response).split("\"", -1)[5]).orElseThrow();
  }

  /**
   * Sweeps until the queue has accepted {@code expectedCount} messages. On a busy machine the
   * ingress may respond before it relays.
   */
  List<EnqueuedMessage> awaitEnqueuedMessages(int expectedCount) {
    waitUntilAsserted(() -> {
      ingressApp.getHostedBelay().sweep(Duration.ZERO);
      assertThat(bus.getAcceptedMessages()).hasSize(expectedCount);
    });
    return bus.getAcceptedMessages();
  }

  ServiceBusConsumer startConsumer(Handler handler) {
    RelayService relayService = workerApp.getHostedBelay().relaying();
    return ServiceBusConsumer.start(relayService, relayService.worker("orders", handler));
  }

  Operations getOperations() {
    return ingressApp.getHostedBelay().operations();
  }

  DeliverySummary getDelivery(EventId id) {
    return getOperations().findEventDetails(id).orElseThrow().deliveries().getFirst();
  }

  DeliverySummary awaitDeliveryState(EventId id, DeliveryState expectedState) {
    waitUntilAsserted(() -> assertThat(getDelivery(id).state()).isEqualTo(expectedState));
    return getDelivery(id);
  }

  void executeSql(String sql) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(database).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws IOException {
    try (bus;
        ingressApp) {
      workerApp.close();
    }
  }

  private Map<String, String> createSettings(String config, String accessPolicy) {
    return new HashMap<>(
        Map.of(
            "BELAY_CONFIG", config,
            "BELAY_DATABASE", TestPostgres.formatUrl(database),
            "BELAY_SERVICE_BUS", bus.formatConnectionString(accessPolicy)));
  }
}
