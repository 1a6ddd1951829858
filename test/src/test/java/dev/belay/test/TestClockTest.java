package dev.belay.test;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.BelayBuilder;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.sending.SendingService;
import dev.belay.spi.RetryPolicy;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.time.Instant;
import java.util.Base64;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

@ParameterizedClass
@EnumSource(DatabaseKind.class)
class TestClockTest {
  private static final RecordingReceiver RECEIVER = RecordingReceiver.start();
  private static final HikariDataSource POOL = new HikariDataSource();
  private static TestBelay belay;

  @Parameter DatabaseKind databaseKind;

  @BeforeParameterizedClassInvocation
  static void startBelay(DatabaseKind databaseKind) {
    if (databaseKind == DatabaseKind.SQLITE) {
      belay = TestBelay.start(TestClockTest::configureBuilder);
    } else {
      POOL.setDataSource(TestPostgres.createDataSource(TestPostgres.createDatabase()));
      belay = TestBelay.start(POOL, TestClockTest::configureBuilder);
    }
  }

  private static void configureBuilder(BelayBuilder builder) {
    builder
        .set("master-key", Base64.getEncoder().encodeToString(new byte[32]))
        .source("to-url", source -> source.provider("none").set("key", "/key").to("url"))
        .destination(
            "url",
            url -> url.url(RECEIVER.getUrl() + "/in?a=b").ordered().retry(ofHours(1), ofHours(5)))
        .source("to-handler", source -> source.provider("none").to("handler"))
        .handler(
            "handler",
            _ -> {
              throw new IllegalStateException("failed");
            });
  }

  @AfterParameterizedClassInvocation
  static void closeBelay(DatabaseKind databaseKind) {
    belay.close();
    if (databaseKind != DatabaseKind.SQLITE) {
      String query = "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'belay%'";
      assertThat(new JdbcTemplate(POOL).queryForList(query)).isEmpty();
    }
  }

  @AfterAll
  static void closeResources() {
    POOL.close();
    RECEIVER.close();
  }

  @BeforeEach
  void resetState() {
    belay.reset();
    RECEIVER.reset();
  }

  @Test
  void retryRunsOnlyOnceItIsDue() {
    RECEIVER.enqueueStatuses(500, 503);
    belay.send("to-url", "{\"order\":1}");

    belay.getClock().advance(ofMinutes(30));
    assertThat(RECEIVER.getRequests()).hasSize(1);
    belay.getClock().advance(ofHours(1));
    assertThat(RECEIVER.getRequests()).hasSize(2);
    belay.getClock().advance(ofHours(7));

    assertThat(RECEIVER.getRequests())
        .extracting(request -> request.status() + " " + request.target() + " " + request.text())
        .containsExactly(
            "500 /in?a=b {\"order\":1}", "503 /in?a=b {\"order\":1}", "200 /in?a=b {\"order\":1}");
    assertThat(belay.awaitDelivery("url").state()).isEqualTo(DeliveryState.DELIVERED);
  }

  @Test
  void oneAdvanceRunsWholeDefaultSchedule() {
    belay.send("to-handler", TestWebhook.ofSample());

    belay.getClock().advance(ofDays(5));

    DeliverySummary delivery = belay.awaitDelivery("handler");
    assertThat(belay.listAttempts(delivery))
        .hasSize(delivery.attempts())
        .allSatisfy(
            attempt -> assertThat(attempt.error()).contains("IllegalStateException", "failed"));
    assertThat(delivery.state()).isEqualTo(DeliveryState.DEAD);
    assertThat(delivery.attempts()).isEqualTo(RetryPolicy.DEFAULT.delays().size() + 1);
  }

  @Test
  void resetDiscardsRetriesAndReleasesTheirKeys() {
    RECEIVER.setDefaultStatus(500);
    belay.send("to-url", "{\"key\":\"a\",\"n\":1}");
    belay.send("to-url", "{\"key\":\"a\",\"n\":2}");
    resetState();

    belay.send("to-url", "{\"key\":\"a\",\"n\":3}");
    belay.getClock().advance(ofHours(2));

    assertThat(RECEIVER.awaitRequests(1))
        .extracting(RecordingReceiver.ReceivedRequest::text)
        .containsExactly("{\"key\":\"a\",\"n\":3}");
  }

  @Test
  void openCircuitBreakerClosesAfterAdvance() {
    RECEIVER.setDefaultStatus(500);
    for (int i = 0; i < 22; i++) {
      belay.send("to-url", "{\"key\":\"k" + i + "\"}");
    }
    assertThat(
            belay
                .getBelay()
                .operations()
                .getStatus()
                .findDestination("url")
                .orElseThrow()
                .breaker())
        .isEqualTo("open");
    RECEIVER.reset();

    belay.getClock().advance(ofHours(2));

    assertThat(RECEIVER.awaitRequests(22)).hasSize(22);
  }

  @Test
  void scheduledMessageReachesTenantsEndpointOnLoopback() {
    SendingService sending = belay.getBelay().sending();
    Tenant acme = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    sending.getEndpointService(acme).createEndpoint(EndpointSettings.of(RECEIVER.getUrl()));
    Instant deliverAt = belay.getClock().instant().plus(ofHours(2));
    sending.publishAndCommit("acme", NewMessage.json("paid", "{}").deliverAt(deliverAt));

    belay.getClock().advance(ofHours(1));
    assertThat(RECEIVER.getRequests()).isEmpty();
    belay.getClock().advance(ofHours(1));

    assertThat(RECEIVER.awaitRequests(1)).hasSize(1);
  }

  @Test
  void invalidArgumentsAreRejected() {
    assertThatThrownBy(() -> belay.getClock().advance(ofHours(-1))).hasMessageContaining("PT-1H");
    assertThatThrownBy(() -> RECEIVER.enqueueStatuses(200, 99)).hasMessageContaining("99");
  }
}
