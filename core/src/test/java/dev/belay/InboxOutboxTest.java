package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.inbox.Inbox;
import dev.belay.inbox.Publication;
import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.TransactionalHandler;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InboxOutboxTest {
  private final DataSource dataSource =
      TestPostgres.createDataSource(TestPostgres.createDatabase());
  private final List<String> warehousePayloads = new CopyOnWriteArrayList<>();
  private Belay belay;

  @BeforeEach
  void createTable() throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      executeSql(connection, "CREATE TABLE effects (name text)");
    }
  }

  @AfterEach
  void stopBelay() {
    if (belay != null) {
      belay.close();
    }
  }

  private void startWithHandler(TransactionalHandler handler) {
    belay =
        Belay.builder()
            .dataSource(dataSource)
            .source("in", source -> source.provider("none").to("orders"))
            .transactionalHandler("orders", options -> options.retry(Duration.ZERO), handler)
            .handler(
                "warehouse",
                message -> {
                  warehousePayloads.add(message.text());
                  return null;
                })
            .start();
  }

  private void sendEvent() {
    assertThat(belay.receive("in", EmbeddedBelayTestBase.createRequest("a", "paid", "k")).status())
        .isEqualTo(200);
  }

  private DeliverySummary awaitOrdersDelivery(DeliveryState state) {
    SearchFilter filter =
        SearchFilter.parse(
            Map.of("destination", "orders", "state", state.toString()), Instant.EPOCH);
    waitUntilAsserted(() ->
        assertThat(belay.operations().searchDeliveries(filter, PageRequest.first(10)).data())
            .hasSize(1));
    return belay.operations().searchDeliveries(filter, PageRequest.first(10)).data().getFirst();
  }

  private static String executeSql(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return "done";
    }
  }

  private static String insertEffect(Connection connection) throws SQLException {
    return executeSql(connection, "INSERT INTO effects VALUES ('x')");
  }

  private int countEffects() throws SQLException {
    try (Connection connection = dataSource.getConnection();
        ResultSet resultSet =
            connection.createStatement().executeQuery("SELECT count(*) FROM effects")) {
      resultSet.next();
      return resultSet.getInt(1);
    }
  }

  @Test
  void replayReportsAppliedEventAndRerunAppliesItOnceMore() throws SQLException {
    startWithHandler((_, connection) -> {
      insertEffect(connection);
      return "paid";
    });
    sendEvent();
    awaitOrdersDelivery(DeliveryState.DELIVERED);
    Map<String, String> filter = Map.of("state", "delivered");
    var replay = new BulkActionRequest(BulkAction.Kind.REPLAY, filter, false, "again", false, null);
    var rerun =
        new BulkActionRequest(
            BulkAction.Kind.REPLAY, filter, false, "again", false, null, false, true, null);
    assertThat(belay.operations().startBulkAction(replay))
        .extracting(BulkAction::count, BulkAction::alreadyApplied, BulkAction::done)
        .containsExactly(1L, 1L, 0L);

    belay.operations().pause("orders");
    belay.operations().cancelBulkAction(belay.operations().startBulkAction(rerun).id());
    belay.operations().resume("orders");
    assertThat(belay.operations().startBulkAction(replay).alreadyApplied())
        .as("after a cancelled rerun")
        .isEqualTo(1);
    assertThat(countEffects()).isEqualTo(1);

    for (int expectedCount = 2; expectedCount <= 3; expectedCount++) {
      assertThat(belay.operations().startBulkAction(rerun).done()).isEqualTo(1);
      awaitOrdersDelivery(DeliveryState.DELIVERED);
      assertThat(countEffects()).isEqualTo(expectedCount);
    }
  }

  @Test
  void failedAttemptRollsBackWriteAndPublicationAndReplayRepeatsNeither() throws SQLException {
    startWithHandler((message, connection) -> {
      insertEffect(connection);
      belay
          .outbox()
          .publish(
              connection, Publication.json("order.paid", "" + message.attempt()).to("warehouse"));
      if (message.attempt() == 1) {
        throw new IllegalStateException("after the write");
      }
      return "paid";
    });
    sendEvent();
    awaitOrdersDelivery(DeliveryState.DELIVERED);
    belay
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY,
                Map.of("destination", "orders", "state", "delivered"),
                false,
                "again",
                false,
                null));
    assertThat(awaitOrdersDelivery(DeliveryState.DELIVERED))
        .extracting(DeliverySummary::attempts, DeliverySummary::outcome)
        .containsExactly(2, "paid");
    waitUntilAsserted(() -> assertThat(warehousePayloads).containsExactly("2"));
    assertThat(countEffects()).isEqualTo(1);
  }

  @Test
  void swallowedSqlExceptionStillFailsAttempt() throws SQLException {
    startWithHandler((_, connection) -> {
      insertEffect(connection);
      try {
        return executeSql(connection, "SELECT 1 / 0");
      } catch (SQLException exception) {
        return "fine";
      }
    });
    sendEvent();
    assertThat(awaitOrdersDelivery(DeliveryState.DEAD).deadLetterReason())
        .contains("transaction is aborted");
    assertThat(countEffects()).isZero();
  }

  @Test
  void handlerCannotCommitTransaction() throws SQLException {
    startWithHandler((_, connection) -> {
      insertEffect(connection);
      connection.commit();
      return null;
    });
    sendEvent();
    assertThat(awaitOrdersDelivery(DeliveryState.DEAD).deadLetterReason())
        .contains("Belay ends this transaction");
    assertThat(countEffects()).isZero();
  }

  @Test
  void outboxSendsOnlyCommittedPublications() throws SQLException {
    startWithHandler((_, _) -> null);
    try (Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      belay
          .outbox()
          .publish(connection, Publication.json("t", "\"rolled back\"").id("1").to("warehouse"));
      connection.rollback();
      EventId id =
          belay
              .outbox()
              .publish(connection, Publication.json("t", "\"committed\"").id("1").to("warehouse"));
      connection.commit();
      connection.setAutoCommit(true);
      assertThat(
              belay
                  .outbox()
                  .publish(
                      connection, Publication.json("t", "\"committed\"").id("1").to("warehouse")))
          .isEqualTo(id);
      assertThatThrownBy(
              () -> belay.outbox().publish(connection, Publication.json("t", "1").to("wherehouse")))
          .hasMessageContaining("wherehouse");
    }
    waitUntilAsserted(() -> assertThat(warehousePayloads).containsExactly("\"committed\""));
    assertThat(belay.operations().searchEvents(SearchFilter.ANY, PageRequest.first(10)).data())
        .hasSize(1);
  }

  @Test
  void standaloneInboxAppliesEventOncePerConsumerUnderConcurrency() throws Exception {
    Inbox inbox = Inbox.over(dataSource);
    ExecutorService workers = Executors.newFixedThreadPool(8);
    int firstApplicationCount = 0;
    for (var future :
        workers.invokeAll(
            Collections.<Callable<Inbox.Applied>>nCopies(
                8, () -> inbox.once("billing", "e1", InboxOutboxTest::insertEffect)))) {
      firstApplicationCount += future.get().first() ? 1 : 0;
      assertThat(future.get().outcome()).isEqualTo("done");
    }
    workers.shutdown();
    assertThat(firstApplicationCount).isEqualTo(1);
    assertThat(inbox.once("mail", "e1", InboxOutboxTest::insertEffect).first()).isTrue();
    assertThat(countEffects()).isEqualTo(2);

    inbox.forgetOlderThan(ofDays(-1));
    assertThat(inbox.once("mail", "e1", InboxOutboxTest::insertEffect).first()).isTrue();
  }

  @Test
  void failedEffectLeavesNoWriteInCallerTransaction() throws SQLException {
    Inbox inbox = Inbox.over(dataSource);
    try (Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      assertThatThrownBy(() ->
              inbox.once(
                  connection,
                  "billing",
                  "e1",
                  inboxConnection -> {
                    insertEffect(inboxConnection);
                    throw new IOException("late");
                  }))
          .isInstanceOf(IOException.class);
      connection.commit();
    }
    assertThat(countEffects()).isZero();
    assertThat(inbox.once("billing", "e1", InboxOutboxTest::insertEffect).first()).isTrue();
  }
}
