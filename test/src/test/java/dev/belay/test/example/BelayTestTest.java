package dev.belay.test.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.operations.DeliveryState;
import dev.belay.test.BelayTest;
import dev.belay.test.RecordingReceiver;
import dev.belay.test.TestBelay;
import dev.belay.test.TestWebhook;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@BelayTest(properties = "belay.destinations.warehouse.url=${recording-receiver.url}")
class BelayTestTest {
  @Autowired TestBelay belay;
  @Autowired RecordingReceiver warehouse;

  @RepeatedTest(2)
  void clockRetriesOnlyDeliveriesOfCurrentTest() {
    assertThat(warehouse.getRequests()).isEmpty();
    warehouse.setDefaultStatus(500);
    belay.send("psp", TestWebhook.of("{\"type\":\"payment.succeeded\",\"order\":\"o-1\"}").newId());

    belay.getClock().advance(Duration.ofMinutes(1));

    assertThat(belay.awaitDelivery("warehouse").state()).isEqualTo(DeliveryState.PENDING);
    assertThat(warehouse.getRequests())
        .hasSizeGreaterThan(1)
        .extracting(request -> request.headers().getFirst("belay-id"))
        .containsOnly(belay.awaitDelivery("warehouse").eventId().toString());
  }

  @Test
  void configuredSchemaIsNotUsed(@Autowired JdbcClient jdbc) {
    assertThat(
            jdbc.sql("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'belay%'")
                .query(String.class)
                .single())
        .startsWith("belay_test_");
  }
}
