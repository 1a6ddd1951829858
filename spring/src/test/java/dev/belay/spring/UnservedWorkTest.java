package dev.belay.spring;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

class UnservedWorkTest {
  static class Application {
    @WebhookHandler("app")
    void handle() {}
  }

  @Test
  void healthDetailsListUnservedWork() {
    try (var app =
        TestApplications.startMinimal(
            Application.class, "belay.role=ingress", "belay.alerts.rules.unserved-work.for=1s")) {
      HealthIndicator indicator = app.getBean("belayHealthIndicator", HealthIndicator.class);
      assertThat(indicator.health().getDetails()).isEmpty();

      TestApplications.sendWebhook(app, "order");

      waitUntilAsserted(() ->
          assertThat(String.valueOf(indicator.health().getDetails().get("unservedWork")))
              .contains("app"));
      assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);
    }
  }
}
