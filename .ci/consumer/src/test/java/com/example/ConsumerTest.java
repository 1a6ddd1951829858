package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.spring.WebhookHandler;
import dev.belay.test.BelayTest;
import dev.belay.test.TestBelay;
import dev.belay.test.TestWebhook;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;

@BelayTest(
    properties = {
      "logging.level.root=warn",
      "spring.main.banner-mode=off",
      "belay.database=./data",
      "belay.sources.stripe.provider=stripe",
      "belay.sources.stripe.secret=test",
      "belay.sources.stripe.to=orders"
    })
class ConsumerTest {
  @SpringBootConfiguration
  @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
  static class Application {
    @WebhookHandler(value = "orders", transactional = false)
    String markPaid() {
      return "paid";
    }
  }

  @Test
  void handlerRunsAndIsCounted(@Autowired TestBelay belay, @Autowired MeterRegistry meters) {
    belay.send("stripe", TestWebhook.ofSample());

    assertThat(belay.awaitDelivery("orders").outcome()).isEqualTo("paid");
    assertThat(meters.get("belay.receipts").tags("source", "stripe", "verdict", "new").functionCounter().count())
        .isEqualTo(1);
  }

  @Test
  void dependenciesHaveNoMailTracingOrHttpLibrary() {
    assertThat(System.getProperty("java.class.path"))
        .contains("belay-observability", "micrometer-core")
        .doesNotContain("angus", "jakarta.mail", "opentelemetry", "micrometer-tracing")
        .doesNotContain("prometheus", "okhttp", "vertx", "belay-telemetry");
  }

  @Test
  void plainTestRunsWithoutHttpModule() {
    try (var belay =
        TestBelay.start(builder ->
            builder
                .source("in", source -> source.provider("github").secret("test").to("app"))
                .handler("app", message -> message.event().type()))) {
      belay.send("in", TestWebhook.of("{}").type("push"));

      assertThat(belay.awaitDelivery("app").outcome()).isEqualTo("push");
    }
  }
}
