package dev.belay.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BelayBuilder;
import dev.belay.model.Handler;
import dev.belay.model.Message;
import dev.belay.model.operations.DeliveryState;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The examples of {@code docs/guides/testing.md} that need no Spring. */
class PlainExampleTest {
  static class OrderHandler implements Handler {
    @Override
    public String handle(Message message) {
      return "paid " + message.event().key();
    }
  }

  @Test
  void marksOrderPaid() {
    try (var belay =
        TestBelay.start(builder ->
            builder
                .source("stripe", source -> source.provider("stripe").secret("test").to("orders"))
                .handler("orders", new OrderHandler()))) {
      belay.send("stripe", "{\"id\":\"evt_1\",\"data\":{\"object\":{\"id\":\"pi_1\"}}}");

      assertThat(belay.awaitDelivery("orders").outcome()).isEqualTo("paid pi_1");
    }
  }

  @Test
  void retriesAfterServerError() {
    try (var receiver = RecordingReceiver.start();
        var belay = TestBelay.start(builder -> configureGitHub(builder, receiver.getUrl()))) {
      receiver.enqueueStatuses(500, 503);
      belay.send("github", TestWebhook.of("{\"ref\":\"refs/heads/main\"}").type("push"));

      belay.getClock().advance(Duration.ofHours(1));

      assertThat(receiver.awaitRequests(3).getLast().text()).contains("refs/heads/main");
      assertThat(belay.awaitDelivery("builds").state()).isEqualTo(DeliveryState.DELIVERED);
    }
  }

  private static void configureGitHub(BelayBuilder builder, String url) {
    builder
        .source("github", source -> source.provider("github").secret("test").to("builds"))
        .destination("builds", destination -> destination.url(url));
  }
}
