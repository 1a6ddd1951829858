package dev.belay.internal.dispatch;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.testing.VirtualTimeTestBase;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CorruptBodyTest extends VirtualTimeTestBase {
  private void assertOnlyCorruptEventIsDeadLettered(String statement, String expectedReason) {
    engine.configure(createAppDestination());
    engine.pause("app");
    engine.ingest(event("a"), event("damaged").body("{\"amount\":100}"), event("b"));
    database.execute(statement + " WHERE seq = 2");
    engine.resume("app");
    clock.advance(ofSeconds(1));
    assertThat(receiver.getReceivedEventNames()).containsExactly("a", "b");
    assertThat(engine.listDeliveryStates()).containsExactly(DELIVERED, DEAD, DELIVERED);
    assertThat(engine.listDeliveries(Map.of("state", "dead")).getFirst().deadLetterReason())
        .startsWith(expectedReason);
  }

  @Test
  void alteredBodyIsDeadLetter() {
    assertOnlyCorruptEventIsDeadLettered(
        "UPDATE belay.payloads SET body = '{\"amount\":900}'", "its stored body was altered");
  }

  @Test
  void missingPayloadIsDeadLetter() {
    assertOnlyCorruptEventIsDeadLettered(
        "DELETE FROM belay.payloads", "its stored body is unreadable");
  }

  @Test
  void malformedHeadersAreDeadLetter() {
    assertOnlyCorruptEventIsDeadLettered(
        "UPDATE belay.payloads SET headers = 'no colon'", "its stored body is unreadable");
  }
}
