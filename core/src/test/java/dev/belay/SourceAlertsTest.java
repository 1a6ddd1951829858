package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.operations.TrafficPoint;
import dev.belay.testing.DatabaseKind;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceAlertsTest extends AlertingTestBase {
  private int postWithToken(String token) {
    return belay
        .receive(
            "signed",
            Request.post(Headers.of("Authorization", "Bearer " + token), "{}".getBytes(UTF_8)))
        .status();
  }

  private void startWithSignedSource() {
    startWithAlerts(builder ->
        builder.source(
            "signed", options -> options.provider("token").secret("the-right-token-123")));
  }

  @Test
  void signatureFailuresFireWhenWorkingSourceRejectsEveryRequest() {
    startWithSignedSource();
    assertThat(postWithToken("the-right-token-123")).isEqualTo(200);
    IntStream.range(0, 3).forEach(_ -> assertThat(postWithToken("rotated")).isEqualTo(401));
    assertThat(awaitAlert("signature-failures signed").summary())
        .contains("used to work")
        .doesNotContain("clock skew");
    postWithToken("the-right-token-123");
    awaitAlertCleared("signature-failures signed");
  }

  @Test
  void signatureFailuresNameClockSkewWhenTimestampsAreStale() throws GeneralSecurityException {
    String secret = "whsec_onlyForTests0123456789";
    startWithAlerts(
        builder -> builder.source("signed", options -> options.provider("stripe").secret(secret)));
    long timestamp = clock.instant().plus(ofHours(1)).getEpochSecond();
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
    String signature = HexFormat.of().formatHex(mac.doFinal((timestamp + ".{}").getBytes(UTF_8)));
    Request request =
        Request.post(
            Headers.of("Stripe-Signature", "t=" + timestamp + ",v1=" + signature),
            "{}".getBytes(UTF_8));
    IntStream.range(0, 10)
        .forEach(_ -> assertThat(belay.receive("signed", request).status()).isEqualTo(401));

    advanceClockUntilAsserted(() ->
        assertThat(awaitAlert("signature-failures signed").summary())
            .contains("signed correctly", "s in the future", "clock skew"));
  }

  /** Makes deletes from the alerts table ineffective, as they are until they commit. */
  private void suppressAlertRowDeletes() throws SQLException {
    try (Connection connection = openConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(
          databaseKind == DatabaseKind.SQLITE
              ? "CREATE TRIGGER keep_alerts BEFORE DELETE ON alerts BEGIN SELECT RAISE(IGNORE); END"
              : "CREATE RULE keep_alerts AS ON DELETE TO alerts DO INSTEAD NOTHING");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void signatureFailuresFireOnlyAtTenfoldRateOfPreviousHour(boolean clearedAlertRemainsStored)
      throws SQLException {
    startWithSignedSource();
    if (clearedAlertRemainsStored) {
      suppressAlertRowDeletes();
    }
    IntStream.range(0, 24).forEach(_ -> postWithToken("wrong"));
    // Wait until the rejections are counted. A count that is unwritten when the clock advances
    // would be stored in the later period.
    advanceClockUntilAsserted(() -> assertThat(sumTraffic(TrafficPoint::refused)).isEqualTo(24));
    awaitAlert("signature-failures signed");
    clock.advance(ofMinutes(10));
    awaitAlertCleared("signature-failures signed");

    IntStream.range(0, 15).forEach(_ -> postWithToken("wrong"));
    awaitRuleEvaluation("in");
    assertThat(listFiringAlertKeys()).doesNotContain("signature-failures signed");
    IntStream.range(0, 5).forEach(_ -> postWithToken("wrong"));
    assertThat(awaitAlert("signature-failures signed").summary())
        .contains("20 requests", "compared with 24");
  }

  @Test
  void sourceSilentAlertFiresOnlyWithSteadyTrafficOrExpectSetting() {
    startWithAlerts(builder ->
        builder
            .source("rare", options -> options.provider("none").to("shop"))
            .source("nightly", options -> options.provider("none").set("expect", "1d")));
    belay.receive("rare", createRequest("a", "t", "k"));
    for (int round = 1; round <= 9; round++) {
      sendEvents(round * 5, round * 5 + 5, "paid");
      long expectedCount = 1 + round * 5L;
      advanceClockUntilAsserted(
          () -> assertThat(sumTraffic(TrafficPoint::received)).isEqualTo(expectedCount));
      clock.advance(ofMinutes(15));
    }
    clock.advance(ofMinutes(16));
    awaitAlert("source-silent in");
    assertThat(listFiringAlertKeys()).containsExactly("source-silent in");
    clock.advance(ofDays(1));
    awaitAlert("source-silent nightly");
    sendEvent("back", "paid");
    awaitAlertCleared("source-silent in");
  }

  @Test
  void eventWithoutTypeFiresAlertButFilteredEventDoesNot() {
    startWithAlerts(builder -> builder.destination("shop", options -> options.types("paid")));
    sendEvent("a", "other");
    awaitRuleEvaluation("in");
    assertThat(listFiringAlertKeys()).containsExactly("conflicts in");
    belay.receive("in", Request.post(Headers.NONE, "not json".getBytes(UTF_8)));
    awaitAlert("unreadable-type in");
    clock.advance(ofMinutes(62));
    advanceClockUntilAsserted(() -> assertThat(listFiringAlertKeys()).isEmpty());
  }

  @Test
  void trafficStatisticsSurviveRestart() {
    startWithAlerts();
    sendEvent("a", "paid");
    sendEvent("a", "paid");
    belay.receive("nowhere", createRequest("a", "paid", "k"));
    advanceClockUntilAsserted(() -> assertThat(listDeliveries("state", "delivered")).hasSize(1));
    startWithAlerts();
    assertThat(belay.watching().readTraffic(MetricScope.ofSource("in"), ofHours(1), ofMinutes(1)))
        .hasSize(60)
        .anyMatch(point -> point.received() == 1);
    assertThat(
            Stream.<ToLongFunction<TrafficPoint>>of(
                    TrafficPoint::received,
                    TrafficPoint::duplicates,
                    TrafficPoint::refused,
                    TrafficPoint::delivered)
                .map(this::sumTraffic))
        .containsOnly(1L);
    assertThatThrownBy(() -> belay.watching().readTraffic(MetricScope.ALL, ofDays(4), ofHours(1)))
        .hasMessageContaining("at most 3d");
  }

  @Test
  void heartbeatRepeatsAndLowDiskFiresOnlyOnSqlite() {
    startBelay(configureAlerts(Map.of("low-disk", Map.of("below", "999999GB"))));
    advanceClockUntilAsserted(() -> assertThat(heartbeats).isNotEmpty());
    clock.advance(ofMinutes(1));
    advanceClockUntilAsserted(() -> assertThat(heartbeats).hasSizeGreaterThan(1));
    assertThat(listFiringAlertKeys().contains("low-disk"))
        .isEqualTo(databaseKind == DatabaseKind.SQLITE);
    clock.advance(ofMinutes(6));
    advanceClockUntilAsserted(
        () -> assertThat(belay.watching().getRetentionLag()).isLessThan(ofMinutes(5)));
  }
}
