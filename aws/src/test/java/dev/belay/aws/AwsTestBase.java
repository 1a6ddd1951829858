package dev.belay.aws;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.ServerlessConfigReader;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.Headers;
import dev.belay.model.PageRequest;
import dev.belay.model.Request;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/**
 * Gives each test its own PostgreSQL database, and a fault-injecting proxy in front of ElasticMQ.
 */
abstract class AwsTestBase {
  final DatabaseLocation.Postgres database = TestPostgres.createDatabase();
  final FaultInjectingProxy proxy = new FaultInjectingProxy();
  final Deque<AutoCloseable> resources = new ArrayDeque<>(List.of(proxy));
  final Map<String, String> environment =
      new HashMap<>(LocalSqs.createEnvironment(proxy.getEndpoint()));
  AwsBelay belay;
  private Engine node;

  static String createConfigYaml(String queueUrl, String destinationSettings) {
    return """
    database: ${DATABASE_URL}
    sources:
      shop: {provider: hmac, secret: %s, id: /id, key: /key, max-body: 2MB, to: [orders]}
    destinations:
      orders: {sqs: "%s", %s}
    """
        .formatted(LambdaEventFactory.SECRET, queueUrl, destinationSettings);
  }

  void startBelay(String queueUrl, String destinationSettings) {
    environment.put("BELAY_CONFIG", createConfigYaml(queueUrl, destinationSettings));
    environment.put("DATABASE_URL", TestPostgres.formatUrl(database));
    belay = closeAfterTest(AwsBelay.open(environment));
  }

  /**
   * Returns a node with the same database and configuration, which relays nothing until started.
   */
  synchronized Engine getNode() {
    if (node == null) {
      var transport = closeAfterTest(new SqsTransport(environment));
      node =
          closeAfterTest(
              Engine.open(
                  EngineMode.Embedded.DEFAULT,
                  ServerlessConfigReader.read(environment),
                  TransportRegistry.of(transport),
                  null));
    }
    return node;
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    resources.push(resource);
    return resource;
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
  }

  /** Commits an event that has {@code id} as both its id and its type, without relaying it. */
  void commitEvent(String id, String key) {
    commitEvent(LambdaEventFactory.createBody(id, key));
  }

  void commitEvent(byte[] body) {
    Request request =
        Request.post(Headers.of("X-Signature", LambdaEventFactory.computeSignature(body)), body);
    assertThat(getNode().getIngress().receive("shop", request).join().status()).isEqualTo(200);
  }

  void runSweep() {
    belay.getHosted().sweep(ofMillis(500));
  }

  /** Returns all deliveries, oldest first. */
  List<DeliverySummary> listDeliveries() {
    var deliveries =
        new ArrayList<>(
            belay
                .getHosted()
                .operations()
                .searchDeliveries(SearchFilter.ANY, PageRequest.first(PageRequest.MAX_LIMIT))
                .data());
    Collections.reverse(deliveries);
    return deliveries;
  }

  List<Attempt> listAttempts(int deliveryIndex) {
    return belay
        .getHosted()
        .operations()
        .findEventDetails(listDeliveries().get(deliveryIndex).eventId())
        .orElseThrow()
        .attempts();
  }

  void waitUntilStatesAre(DeliveryState... expectedStates) {
    waitUntilAsserted(() ->
        assertThat(listDeliveries())
            .extracting(DeliverySummary::state)
            .containsExactly(expectedStates));
  }

  void waitUntilAllDelivered() {
    waitUntilAsserted(() ->
        assertThat(listDeliveries())
            .extracting(DeliverySummary::state)
            .containsOnly(DeliveryState.DELIVERED));
  }

  /** Expires all short-term leases, as if ten seconds had passed. */
  void expireLeases() throws SQLException {
    executeSql("UPDATE belay.leases SET expires_at = now()");
  }

  /** Executes {@code sql} and returns the first column of each result row, if any. */
  List<String> executeSql(String sql) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(database).getConnection();
        Statement statement = connection.createStatement()) {
      var values = new ArrayList<String>();
      if (statement.execute(sql)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
      return values;
    }
  }
}
