package dev.belay.inbox;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.spi.AttemptResult;
import dev.belay.testing.TestPostgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class InboxTest {
  private final DataSource dataSource =
      TestPostgres.createDataSource(TestPostgres.createDatabase());
  private final Inbox inbox = Inbox.over(dataSource);

  @Test
  void longOutcomeIsTruncatedForFirstCallAndDuplicates() throws SQLException {
    Inbox.Effect<RuntimeException> longOutcomeEffect = _ -> "x".repeat(1_000);
    assertThat(inbox.once("billing", "e1", longOutcomeEffect).outcome())
        .hasSize(AttemptResult.MAX_OUTCOME_LENGTH);
    assertThat(inbox.once("billing", "e1", longOutcomeEffect).outcome())
        .hasSize(AttemptResult.MAX_OUTCOME_LENGTH);
  }

  @Test
  void standaloneInboxCreatesOnlyItsTableAndExpiresRows() throws SQLException {
    inbox.once("billing", "e1", _ -> null);
    inbox.forgetOlderThan(Duration.ofDays(1));
    assertThat(Inbox.over(dataSource).once("billing", "e1", _ -> null).first()).isFalse();

    inbox.forgetOlderThan(Duration.ofDays(-1));

    assertThat(inbox.once("billing", "e1", _ -> null).first()).isTrue();
    try (Connection connection = dataSource.getConnection();
        ResultSet tables =
            connection.getMetaData().getTables(null, "belay", "%", new String[] {"TABLE"})) {
      assertThat(tables.next()).isTrue();
      assertThat(tables.getString("TABLE_NAME")).isEqualTo("inbox");
      assertThat(tables.next()).isFalse();
    }
  }

  @Test
  void openingBelayPreservesRowsOfStandaloneInbox() throws SQLException {
    inbox.once("billing", "e1", _ -> "booked");

    try (Belay belay = Belay.builder().dataSource(dataSource).build()) {
      assertThat(belay.inbox().once("billing", "e1", _ -> null))
          .isEqualTo(new Inbox.Applied(false, "booked"));
    }
  }

  @Test
  void unitOfWorkWithoutTransactionIsRejectedBeforeEventIsMarkedApplied() throws SQLException {
    var event =
        new Event(
            "in",
            null,
            null,
            null,
            null,
            Instant.EPOCH,
            null,
            null,
            new Payload("POST", null, Headers.NONE, new byte[0]));
    var message = new Message(new DeliveryId(new EventId(1, 1), 0), event, 1, 0, false);
    try (Connection autoCommitConnection = dataSource.getConnection()) {
      assertThatThrownBy(() ->
              inbox.runHandler(
                  "billing",
                  message,
                  (_, _) -> null,
                  ofSeconds(30),
                  effect -> effect.apply(autoCommitConnection),
                  0))
          .hasMessageContaining("no transaction");
    }
    assertThat(inbox.once("billing", message.id().toString(), _ -> null).first()).isTrue();
  }
}
