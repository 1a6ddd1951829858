package dev.belay.internal.config;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.alerting.AlertRule;
import dev.belay.internal.alerting.AlertSettings;
import dev.belay.internal.alerting.RuleSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MonitoringReaderTest {
  private static AlertSettings readAlertSettings(String yaml) {
    return ConfigReader.read(yaml, Path.of("belay.yaml"), Map.of()).monitoring().alerts();
  }

  @Test
  void rulesAreEnabledByDefaultAndCanBeConfiguredOrDisabled() {
    assertThat(readAlertSettings("{}").rules()).containsOnlyKeys(AlertRule.values());
    assertThat(
            readAlertSettings(
                    """
                    alerts:
                      rules:
                        delivery-rate: {below: 99.5%, for: 10m}
                        dead-letters: {repeat: off}
                        low-disk: {below: 20GB, repeat: 6h}
                        conflicts: off
                    """)
                .rules())
        .containsEntry(AlertRule.DELIVERY_RATE, new RuleSettings(99.5, ofMinutes(10), null))
        .containsEntry(AlertRule.DEAD_LETTERS, new RuleSettings(0, Duration.ZERO, null))
        .containsEntry(
            AlertRule.LOW_DISK, new RuleSettings((double) (20L << 30), Duration.ZERO, ofHours(6)))
        .doesNotContainKey(AlertRule.CONFLICTS);
  }

  @Test
  void allErrorsAreReported() {
    assertThatThrownBy(() ->
            readAlertSettings(
                """
                alerts:
                  heartbeat: example.com/ping
                  channels:
                    a: {url: "http://localhost/a", slack: "http://localhost/b"}
                  rules:
                    dead-letter: off
                    delivery-rate: {below: 0.99}
                    retry-backlog: {for: 5m}
                """))
        .hasMessageContainingAll(
            "alerts.heartbeat must start with http",
            "alerts.channels.a must have exactly one of",
            "Did you mean \"dead-letters\"?",
            "below must be a percentage",
            "retry-backlog.for is not a known key");
  }
}
