package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.config.ConfigException;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.testing.DatabaseKind;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Tests that startup rejects the rename of an ordered destination that has open deliveries. */
class DestinationRenameAtStartupTest extends EmbeddedBelayTestBase {
  private String sourceName = "in";
  private Consumer<OptionsBuilder> destinationOptions = OptionsBuilder::ordered;

  @Test
  void renameIsRejectedWhileDeliveriesAreOpen() {
    destinationOptions = options -> options.ordered().spread(2);
    startWithDeadLetters("shop");

    assertThatThrownBy(() -> restartWithDestinations("store"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("destinations.shop is ordered", "belay pause store");

    restartWithDestinations("shop");
    assertThat(startBulkAction(BulkAction.Kind.DISCARD).done()).isEqualTo(1);
    restartWithDestinations("store");
    assertThat(belay.unready()).isEmpty();
  }

  @Test
  void renamingBothSourceAndDestinationIsRejectedOnlyOnSqlite() {
    startWithDeadLetters("shop");
    sourceName = "other";

    if (databaseKind == DatabaseKind.SQLITE) {
      assertThatThrownBy(() -> restartWithDestinations("store"))
          .hasMessageContaining("shop is ordered");
    } else {
      restartWithDestinations("store");
      assertDeadLetterIsRetained();
    }
  }

  @Test
  void removalOfSourceAndItsDestinationIsAcceptedBesideDestinationInUse() {
    sourceName = "audited";
    restartWithDestinations("audit");
    belay.receive(sourceName, createRequest("earlier", "created", "k"));
    waitForDeliveries("dead", 1);
    startBulkAction(BulkAction.Kind.DISCARD);
    sourceName = "in";
    startWithDeadLetters("shop");

    sourceName = "audited";
    restartWithDestinations("audit");

    assertDeadLetterIsRetained();
  }

  @Test
  void removalAndLaterAdditionAreAccepted() {
    startWithDeadLetters("shop", "audit");

    restartWithDestinations("audit");
    restartWithDestinations("audit", "analytics");

    assertDeadLetterIsRetained();
  }

  @Test
  void removalIsAcceptedOnlyAfterOldAndNewDestinationsBothReceivedEvents() {
    startWithDeadLetters("shop");
    restartWithDestinations("shop", "store");
    assertThatThrownBy(() -> restartWithDestinations("store"))
        .hasMessageContaining("shop is ordered");

    restartWithDestinations("shop", "store");
    sendEvent("second", "updated");
    restartWithDestinations("store");

    assertDeadLetterIsRetained();
  }

  @Test
  void renameIsRejectedInDatabaseWithoutUptimeRecords() throws SQLException {
    restartWithDestinations("shop");
    belay.operations().pause("shop");
    sendEvent("first", "created");
    belay.close();
    try (var connection = openConnection();
        var statement = connection.createStatement()) {
      statement.executeUpdate("DELETE FROM destination_uptime");
    }

    assertThatThrownBy(() -> restartWithDestinations("store"))
        .hasMessageContainingAll("shop is ordered", "belay discard");
  }

  @Test
  void replacementByUnorderedDestinationIsAccepted() {
    startWithDeadLetters("shop");
    destinationOptions = _ -> {};

    restartWithDestinations("logs");

    assertDeadLetterIsRetained();
  }

  @Test
  void unorderedRenameIsAccepted() {
    destinationOptions = _ -> {};
    startWithDeadLetters("shop");

    restartWithDestinations("store");

    assertDeadLetterIsRetained();
  }

  private void startWithDeadLetters(String... destinationNames) {
    restartWithDestinations(destinationNames);
    sendEvent("first", "created");
    waitForDeliveries("dead", destinationNames.length);
  }

  private void assertDeadLetterIsRetained() {
    assertThat(listDeliveries("state", "dead"))
        .extracting(DeliverySummary::destination)
        .contains("shop");
  }

  /**
   * Restarts Belay with the source routed to a handler for each of {@code destinationNames}, and
   * waits until {@code destination_uptime} records them all. The handlers reject every event.
   */
  private void restartWithDestinations(String... destinationNames) {
    BelayBuilder builder =
        stopBelayAndCreateBuilder()
            .source(
                sourceName,
                source -> source.provider("none").set("key", "/key").to(destinationNames));
    for (String name : destinationNames) {
      builder.handler(
          name,
          destinationOptions,
          _ -> {
            throw new PermanentFailureException("rejected");
          });
    }
    clock.advance(ofSeconds(10));
    long startMillis = clock.millis();
    belay = builder.start();
    waitUntilAsserted(() ->
        assertThat(countDestinationsServedSince(startMillis - 5_000))
            .isEqualTo(destinationNames.length));
  }

  private int countDestinationsServedSince(long sinceMillis) throws SQLException {
    try (var connection = openConnection();
        var query =
            connection.prepareStatement(
                "SELECT count(*) FROM destination_uptime WHERE served_at >= ? AND destination <> '@'")) {
      query.setLong(1, sinceMillis);
      try (var result = query.executeQuery()) {
        result.next();
        return result.getInt(1);
      }
    }
  }
}
