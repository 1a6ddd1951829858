package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.PageRequest;
import dev.belay.model.Rate;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.relay.MessageDisposition;
import dev.belay.relay.Worker;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.broker.BrokerTransport;
import dev.belay.testing.FakeQueueType;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Tests serverless instances, which hold no long-term lease, running concurrently with each other
 * and with a server.
 */
class ServerlessTest {
  private final DatabaseLocation.Postgres database = TestPostgres.createDatabase();
  private final FakeBrokerTransport broker = new FakeBrokerTransport();
  private final OffsetClockScheduler clock = new OffsetClockScheduler();
  private final List<Belay> openInstances = new ArrayList<>();

  private Belay createInstance(FakeBrokerTransport transport, Consumer<OptionsBuilder> options) {
    Belay belay =
        Belay.builder()
            .set("database", TestPostgres.formatUrl(database))
            .loop(clock)
            .transport(transport)
            .source(
                "in",
                source ->
                    source
                        .provider("none")
                        .set("id", "/id")
                        .set("type", "/type")
                        .set("key", "/key")
                        .to("queue"))
            .destination(
                "queue",
                queue ->
                    options.accept(
                        queue.set(FakeQueueType.NAME, FakeBrokerTransport.QUEUE_NAME + ".fifo")))
            .build();
    openInstances.add(belay);
    return belay;
  }

  @AfterEach
  void closeAll() {
    openInstances.forEach(Belay::close);
    broker.close();
    clock.close();
  }

  private static void sendEvent(Belay belay, String id, String key) {
    assertThat(belay.receive("in", EmbeddedBelayTestBase.createRequest(id, id, key)).status())
        .isEqualTo(200);
  }

  private static List<DeliverySummary> listDeliveries(Belay belay) {
    return listDeliveries(belay.operations());
  }

  private static List<DeliverySummary> listDeliveries(Operations operations) {
    return operations
        .searchDeliveries(SearchFilter.ANY, PageRequest.first(PageRequest.MAX_LIMIT))
        .data();
  }

  private void expireLeases() throws SQLException {
    executeSql("UPDATE belay.leases SET expires_at = now()");
  }

  private void executeSql(String sql) throws SQLException {
    try (Connection connection = TestPostgres.createDataSource(database).getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static void sweepUntilDelivered(Belay belay) {
    waitUntilAsserted(() -> {
      belay.relaying().sweep(ofSeconds(1));
      assertThat(listDeliveries(belay))
          .extracting(DeliverySummary::state)
          .containsOnly(DeliveryState.DELIVERED);
    });
  }

  @Test
  void instancesAndJoiningServerPreserveKeyOrderWithoutDuplicates() {
    List<Belay> functions =
        Stream.generate(() -> createInstance(broker, _ -> {})).limit(3).toList();
    Belay server = createInstance(broker, _ -> {});
    List<String> keys = List.of("a", "b", "c");
    ExecutorService senders = Executors.newFixedThreadPool(keys.size());
    keys.stream()
        .map(key ->
            CompletableFuture.runAsync(
                () -> {
                  for (int i = 0; i < 12; i++) {
                    Belay function = functions.get(i % functions.size());
                    sendEvent(function, key + i, key);
                    function.relaying().relayDueDeliveries();
                    if (i == 6) {
                      server.start();
                    }
                  }
                },
                senders))
        .toList()
        .forEach(CompletableFuture::join);
    senders.shutdown();

    sweepUntilDelivered(functions.getFirst());
    for (String key : keys) {
      assertThat(broker.listSentTypes())
          .filteredOn(type -> type.startsWith(key))
          .containsExactlyElementsOf(IntStream.range(0, 12).mapToObj(i -> key + i).toList());
    }
  }

  @Test
  void resultOfInstanceFrozenPastLeaseExpiryIsRejected() throws Exception {
    try (var blockedBroker = new FakeBrokerTransport()) {
      var sendResult = new CompletableFuture<AttemptResult>();
      blockedBroker.responder = _ -> sendResult.join();
      Belay frozenInstance = createInstance(blockedBroker, _ -> {});
      Belay otherInstance = createInstance(broker, _ -> {});
      sendEvent(frozenInstance, "1", "k");
      CompletableFuture<Void> sweepFuture =
          CompletableFuture.runAsync(() -> frozenInstance.relaying().sweep(Duration.ZERO));
      blockedBroker.takeMessage();
      otherInstance.relaying().relayDueDeliveries();
      assertThat(broker.sentMessages)
          .as("while another instance holds the queue's lease")
          .isEmpty();

      expireLeases();
      otherInstance.relaying().relayDueDeliveries();
      sendResult.complete(new AttemptResult.Failed("too late", true));
      sweepFuture.join();

      sweepUntilDelivered(otherInstance);
      assertThat(
              otherInstance
                  .operations()
                  .findEventDetails(listDeliveries(otherInstance).getFirst().eventId())
                  .orElseThrow()
                  .attempts())
          .extracting(Attempt::error)
          .doesNotContain("too late");
    }
  }

  @Test
  void brokerOutageConsumesNoRetriesAndLaterRequestsSkipBroker() throws Exception {
    Belay function = createInstance(broker, queue -> queue.set("retry", List.of()));
    broker.responder = _ -> new AttemptResult.Unreachable("down");
    sendEvent(function, "1", "a");
    function.relaying().relayDueDeliveries();
    sendEvent(function, "2", "b");
    function.relaying().relayDueDeliveries();
    assertThat(broker.listSentTypes()).containsExactly("1");

    broker.responder = _ -> BrokerTransport.SENT;
    expireLeases();
    sweepUntilDelivered(function);
  }

  @Test
  void rejectedMessageFollowsRetryScheduleWithoutFailingItsBatch() {
    Belay function = createInstance(broker, queue -> queue.retry(Duration.ZERO, Duration.ZERO));
    broker.responder =
        brokerMessage ->
            brokerMessage.groupId().equals("bad")
                ? new AttemptResult.Failed("no", false)
                : BrokerTransport.SENT;
    Stream.of("a", "bad", "b").forEach(key -> sendEvent(function, key, key));
    function.relaying().sweep(ofSeconds(60));
    assertThat(broker.listSentTypes()).containsExactlyInAnyOrder("a", "b", "bad", "bad", "bad");
    assertThat(listDeliveries(function))
        .extracting(DeliverySummary::state)
        .containsExactly(DeliveryState.DELIVERED, DeliveryState.DEAD, DeliveryState.DELIVERED);
  }

  @Test
  void rateLimitAndPauseApplyAcrossInstances() throws Exception {
    Belay firstInstance = createInstance(broker, queue -> queue.set("rate", "1/h"));
    Belay secondInstance = createInstance(broker, queue -> queue.set("rate", "1/h"));
    Stream.of("a", "b").forEach(key -> sendEvent(firstInstance, key, key));
    firstInstance.relaying().relayDueDeliveries();
    secondInstance.relaying().relayDueDeliveries();
    expireLeases();
    firstInstance.operations().pause("queue");
    secondInstance.relaying().relayDueDeliveries();
    assertThat(broker.listSentTypes()).containsExactly("a");
  }

  @Test
  void messageSurvivesTwoHourDatabaseOutageWithinTwentyReceives() throws Exception {
    Belay function = createInstance(broker, queue -> queue.set("worker", true));
    Worker worker = function.relaying().worker("queue", _ -> "booked");
    sendEvent(function, "1", "k");
    function.relaying().relayDueDeliveries();
    Map<String, String> attributes = broker.takeMessage().attributes();

    executeSql("ALTER SCHEMA belay RENAME TO belay_renamed");
    Duration outageDuration = Duration.ZERO;
    for (int receiveCount = 1; receiveCount < 20; receiveCount++) {
      Duration delay =
          ((MessageDisposition.RetryLater) worker.processMessage(attributes, Duration.ZERO))
              .delay();
      clock.advance(delay);
      outageDuration = outageDuration.plus(delay);
    }
    assertThat(outageDuration).isGreaterThan(Duration.ofHours(2));
    executeSql("ALTER SCHEMA belay_renamed RENAME TO belay");
    assertThat(worker.processMessage(attributes, Duration.ZERO))
        .isEqualTo(new MessageDisposition.Acknowledge());
    assertThat(listDeliveries(function))
        .extracting(DeliverySummary::outcome)
        .containsExactly("booked");

    executeSql("ALTER SCHEMA belay RENAME TO belay_renamed");
    assertThat(
            ((MessageDisposition.RetryLater) worker.processMessage(attributes, Duration.ZERO))
                .delay())
        .as("the backoff is reset for the next outage")
        .isEqualTo(ofSeconds(30));
  }

  @Test
  void sweepContinuesBulkReplaysAndAppliesRetention() {
    Belay function = createInstance(broker, _ -> {});
    Stream.of("a", "b", "c").forEach(key -> sendEvent(function, key, key));
    sweepUntilDelivered(function);
    function
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY,
                Map.of("state", "delivered"),
                true,
                "test reason",
                false,
                new Rate(1, ofHours(1))));
    for (int expectedCount = 4; expectedCount <= 6; expectedCount++) {
      sweepUntilDelivered(function);
      function.relaying().sweep(ofSeconds(1));
      assertThat(broker.sentMessages)
          .as("one replay for each hour, however often it sweeps")
          .hasSize(expectedCount);
      clock.advance(ofHours(1));
      function.relaying().sweep(ofSeconds(1));
    }

    clock.advance(ofDays(31));
    function.relaying().sweep(ofSeconds(60));
    assertThat(listDeliveries(function)).isEmpty();
  }

  @Test
  void rejectionIsCommittedBeforeFunctionResponds() throws SQLException {
    try (Hosted hosted =
        Hosted.open(
            Map.of("BELAY_CONFIG", "database: " + TestPostgres.formatUrl(database)), broker)) {
      executeSql(
          """
          CREATE FUNCTION delay_insert() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NULL; END';
          CREATE TRIGGER slow AFTER INSERT ON belay.rejections EXECUTE FUNCTION delay_insert()
          """);
      assertThat(
              hosted
                  .receive("/in/shop", EmbeddedBelayTestBase.createRequest("1", "a", "k"))
                  .status())
          .isEqualTo(404);
      assertThat(hosted.operations().listRejections(null, PageRequest.first(10)).data()).hasSize(1);
    }
  }

  @Test
  void functionReadsConfigFromEnvironmentAndRejectsSqlite() {
    String yaml =
        """
        database: ${DATABASE_URL}
        sources: {shop: {provider: none, to: [queue, web]}}
        destinations: {queue: {fake-queue: "%s"}, web: {url: "http://127.0.0.1:1/"}}
        """
            .formatted(FakeBrokerTransport.QUEUE_NAME);
    try (Hosted hosted =
        Hosted.open(
            Map.of("BELAY_CONFIG", yaml, "DATABASE_URL", TestPostgres.formatUrl(database)),
            broker)) {
      assertThat(
              Stream.of("/prod/in/shop/", "shop", "/", "/in/other")
                  .map(path ->
                      hosted
                          .receive(path, EmbeddedBelayTestBase.createRequest("1", "a", "k"))
                          .status()))
          .containsExactly(200, 200, 404, 404);
      assertThat(broker.sentMessages).hasSize(1);
      assertThatThrownBy(hosted::createWorker).hasMessageContaining("worker: true");
      assertThat(listDeliveries(hosted.operations()))
          .filteredOn(delivery -> delivery.destination().equals("web"))
          .extracting(DeliverySummary::attempts)
          .containsExactly(0);
    }
    assertThatThrownBy(
            () -> Hosted.open(Map.of("BELAY_CONFIG", yaml, "DATABASE_URL", "./data"), broker))
        .hasMessageContaining("postgres://");
    assertThatThrownBy(() -> Hosted.open(Map.of(), broker)).hasMessageContaining("BELAY_CONFIG");
  }
}
