package dev.belay.test.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.test.BelayTest;
import dev.belay.test.RecordingReceiver;
import dev.belay.test.TestBelay;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.annotation.DirtiesContext;

@DirtiesContext
@BelayTest(properties = "belay.destinations.warehouse.url=${recording-receiver.url}")
class PaymentsExampleTest {
  @Test
  void marksOrderPaid(@Autowired TestBelay belay, @Autowired RecordingReceiver warehouse) {
    belay.send("psp", "{\"id\":\"pay-1\",\"type\":\"payment.succeeded\",\"order\":\"o-1\"}");

    assertThat(belay.awaitDelivery("payments").outcome()).isEqualTo("order-paid");
    assertThat(warehouse.awaitRequests(1).getFirst().text()).isEqualTo("{\"order\":\"o-1\"}");
  }
}
