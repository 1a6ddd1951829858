package dev.belay;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.Traceparent;
import dev.belay.model.Message;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import dev.belay.model.sending.TenantSettings;
import dev.belay.sending.SendingService;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests sending that depends on elapsed time, a second node or the application's transaction. The
 * transport is a fake.
 */
class SendingTest extends EmbeddedBelayTestBase {
  private static final String MASTER_KEY = Base64.getEncoder().encodeToString(new byte[32]);
  private static final PageRequest FIRST_PAGE = PageRequest.first(PageRequest.MAX_LIMIT);
  private static final EndpointSettings ENDPOINT_SETTINGS =
      EndpointSettings.of("https://hooks.example.com/").withUid("main");

  private final List<String> sentPayloads = new CopyOnWriteArrayList<>();
  private volatile int responseStatus = 200;
  private SendingService sending;
  private Tenant acme;

  @Test
  void endpointIsDisabledAfterFiveDaysOfContinuousFailure() {
    startWithEndpoint(_ -> {});
    advanceDaysAndAttemptDelivery(0, 500);
    advanceDaysAndAttemptDelivery(3, 200);
    advanceDaysAndAttemptDelivery(1, 500);
    advanceDaysAndAttemptDelivery(4, 500);
    assertThat(sending.getEndpointService(acme).getEndpoint("main").settings().disabled())
        .isFalse();
    advanceDaysAndAttemptDelivery(2, 500);
    waitUntilAsserted(() ->
        assertThat(handledMessages)
            .extracting(message -> message.event().type())
            .containsExactly("endpoint.disabled"));
    assertThat(sending.getEndpointService(acme).getEndpoint("main").disabledReason())
        .contains("5d");
  }

  @ParameterizedTest
  @ValueSource(ints = {410, 500})
  void stopWaitsUntilEndpointIsDisabled(int statusCode) {
    startWithEndpoint(_ -> {});
    advanceDaysAndAttemptDelivery(0, 500);
    clock.advance(ofDays(6));
    attemptDelivery(statusCode);

    belay.getEngine().getDispatcher().drain().join();
    belay.getEngine().getSending().stop();

    assertThat(sending.getEndpointService(acme).getEndpoint("main").settings().disabled()).isTrue();
  }

  @Test
  void longRecoveriesAndErasuresContinueAfterRestart() {
    startWithEndpoint(_ -> {});
    sending.getEndpointService(acme).updateEndpoint("main", current -> current.withDisabled(true));
    for (int round = 0; round < 3; round++) {
      IntStream.range(0, 200)
          .mapToObj(_ ->
              belay
                  .getEngine()
                  .getSending()
                  .getPublisher()
                  .publishAsync(
                      "acme",
                      NewMessage.json("t", "[1]").withChannels("c"),
                      null,
                      Traceparent.createRoot()))
          .toList()
          .forEach(CompletableFuture::join);
    }
    sending.getEndpointService(acme).updateEndpoint("main", current -> current.withDisabled(false));
    assertThat(
            sending.getMessageService(acme).recoverMessages("main", Instant.EPOCH, null).finished())
        .isFalse();
    restartBelay(_ -> {});
    waitUntilAsserted(() ->
        assertThat(sending.getMessageService(acme).computeStats("main", null, null).successCount())
            .isEqualTo(600));
    assertThat(sentPayloads).hasSize(600);

    sendEvent("inbound", "t");
    sending.getTenantService().deleteTenant("acme");
    assertThatThrownBy(
            () -> sending.getTenantService().getOrCreateTenant(acme.id(), acme.settings()))
        .hasMessageContaining("still being erased");
    restartBelay(_ -> {});
    clock.advance(ofMinutes(2));
    waitUntilAsserted(() -> assertThat(listEvents()).hasSize(1));
    waitUntilAsserted(() -> assertThat(listDeliveries()).hasSize(1));
  }

  @Test
  void endpointCreatedLaterListsOnlyItsOwnMessages() {
    startWithEndpoint(_ -> {});
    sending.publishAndCommit("acme", NewMessage.json("t", "[0]"));
    clock.advance(ofDays(1));
    sending.getEndpointService(acme).createEndpoint(ENDPOINT_SETTINGS.withUid("later"));
    String messageId = sending.publishAndCommit("acme", NewMessage.json("t", "[1]")).id();
    clock.advance(ofDays(1));

    waitUntilAsserted(() ->
        assertThat(
                sending
                    .getMessageService(acme)
                    .listEndpointAttempts("later", MessageFilter.ANY, FIRST_PAGE)
                    .data())
            .extracting(attempt -> attempt.messageId())
            .containsOnly(messageId));
    assertThat(
            sending
                .getMessageService(acme)
                .listEndpointDeliveries("later", MessageFilter.ANY, FIRST_PAGE)
                .data())
        .extracting(delivery -> delivery.message().id())
        .containsExactly(messageId);
    assertThat(
            sending
                .getMessageService(acme)
                .listEndpointDeliveries("main", MessageFilter.ANY, FIRST_PAGE)
                .data())
        .hasSize(2);
  }

  @Test
  void tokensPayloadsAndMissedMessagesExpire() {
    startWithEndpoint(builder -> builder.set("retention", "10d"));
    String token =
        sending
            .getPortalTokenService()
            .createLink(acme, ofHours(1), Set.of(PortalPermission.VIEW))
            .token();
    assertThat(sending.getPortalTokenService().findAccess(token).orElseThrow().tenant())
        .isEqualTo(acme);
    sending.getEndpointService(acme).updateEndpoint("main", current -> current.withDisabled(true));
    sending.publishAndCommit(
        "acme",
        new NewMessage(
            "t", "{}".getBytes(UTF_8), "short-retention", null, List.of(), List.of(), ofDays(1)));
    sending.publishAndCommit("acme", NewMessage.json("t", "{}").eventId("default-retention"));
    clock.advance(ofDays(2));
    assertThat(sending.getPortalTokenService().findAccess(token)).isEmpty();
    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(1));
      assertThat(sending.getMessageService(acme).getMessage("short-retention").isErased()).isTrue();
    });
    assertThat(sending.getMessageService(acme).getMessage("default-retention").isErased())
        .isFalse();
    clock.advance(ofDays(9));
    waitUntilAsserted(() -> {
      clock.advance(ofMinutes(5));
      assertThat(sending.getMessageService(acme).listMessages(MessageFilter.ANY, FIRST_PAGE).data())
          .isEmpty();
    });
  }

  @Test
  void masterKeyIsGeneratedOnSqliteAndRequiredOnPostgres() throws IOException {
    startBelay();
    Tenant tenant = belay.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    if (databaseKind == DatabaseKind.POSTGRESQL) {
      assertThatThrownBy(
              () -> belay.sending().getEndpointService(tenant).createEndpoint(ENDPOINT_SETTINGS))
          .hasMessageContaining("master-key");
      return;
    }
    belay.sending().getEndpointService(tenant).createEndpoint(ENDPOINT_SETTINGS);
    String secret = belay.sending().getEndpointService(tenant).getSecret("main");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(tempDirectory.resolve("master-key"))))
        .isEqualTo("rw-------");
    startBelay();
    assertThat(belay.sending().getEndpointService(tenant).getSecret("main")).isEqualTo(secret);
  }

  @Test
  void applicationWithoutMasterKeyPublishesInItsOwnTransaction() throws SQLException {
    startWithEndpoint(_ -> {});
    if (databaseKind == DatabaseKind.SQLITE) {
      assertThatThrownBy(() -> sending.publish(null, "acme", NewMessage.json("t", "{}")))
          .hasMessageContaining("PostgreSQL");
      return;
    }
    DatabaseLocation.Postgres sharedDatabase = TestPostgres.createDatabase();
    startWithEndpoint(builder -> builder.set("database", TestPostgres.formatUrl(sharedDatabase)));
    DataSource pool = TestPostgres.createDataSource(sharedDatabase);
    try (Belay application = Belay.builder().dataSource(pool).start();
        Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      application.sending().publish(connection, "acme", NewMessage.json("t", "[0]").eventId("e"));
      connection.rollback();
      TenantMessage committedMessage =
          application
              .sending()
              .publish(connection, "acme", NewMessage.json("t", "[1]").eventId("e"));
      assertThat(
              application
                  .sending()
                  .publish(connection, "acme", NewMessage.json("t", "[1]").eventId("e"))
                  .id())
          .isEqualTo(committedMessage.id());
      assertThatThrownBy(() ->
              application.sending().publish(connection, "unknown", NewMessage.json("t", "{}")))
          .isInstanceOf(OperationException.class);
      assertThatThrownBy(() ->
              application
                  .sending()
                  .publish(connection, "acme", NewMessage.json("other", "[1]").eventId("e")))
          .isInstanceOf(OperationException.class)
          .hasMessageContaining(committedMessage.id());
      connection.commit();
      waitUntilAsserted(() -> assertThat(sentPayloads).containsExactly("[1]"));

      // A node's subscription cache must not hide an endpoint that another node created.
      application.sending().publishAndCommit("acme", NewMessage.json("t", "[3]"));
      sending.getEndpointService(acme).createEndpoint(ENDPOINT_SETTINGS.withUid("second"));
      application.sending().publishAndCommit("acme", NewMessage.json("t", "[4]"));
      waitUntilAsserted(
          () -> assertThat(sentPayloads).containsExactlyInAnyOrder("[1]", "[3]", "[4]", "[4]"));
    }
  }

  /**
   * Advances the clock by {@code days}, and makes one attempt that gets {@code statusCode}. Then
   * restarts Belay, which flushes the attempt's result and proves that the result is persisted.
   */
  private void advanceDaysAndAttemptDelivery(int days, int statusCode) {
    clock.advance(ofDays(days));
    sending.getMessageService(acme).eraseContent(attemptDelivery(statusCode));
    restartBelay(_ -> {});
  }

  /** Publishes a message, waits for its first attempt, and returns its id. */
  private String attemptDelivery(int statusCode) {
    responseStatus = statusCode;
    String id = sending.publishAndCommit("acme", NewMessage.json("t", "{}")).id();
    waitUntilAsserted(() ->
        assertThat(
                sending
                    .getMessageService(acme)
                    .listMessageAttempts(id, null, MessageFilter.ANY, FIRST_PAGE)
                    .data())
            .isNotEmpty());
    return id;
  }

  private void startWithEndpoint(Consumer<BelayBuilder> customizer) {
    restartBelay(customizer);
    acme = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    sending.getEndpointService(acme).createEndpoint(ENDPOINT_SETTINGS);
  }

  private void restartBelay(Consumer<BelayBuilder> customizer) {
    startBelay(builder ->
        customizer.accept(
            builder
                .set("master-key", MASTER_KEY)
                .set("outbound", Map.of("notify", List.of("app")))
                .transport(new RecordingTransport())));
    sending = belay.sending();
  }

  private final class RecordingTransport implements Transport {
    @Override
    public String getTypeName() {
      return HttpTarget.TYPE_NAME;
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      sentPayloads.add(new String(message.event().payload().body(), UTF_8));
      return CompletableFuture.completedFuture(
          responseStatus == 200
              ? new AttemptResult.Accepted(responseStatus, new byte[0], null)
              : new AttemptResult.HttpError(responseStatus, new byte[0], null));
    }
  }
}
