package dev.belay.endtoend;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.Headers;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.Request;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.PortalLink;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.operations.Operations;
import dev.belay.sending.EndpointService;
import dev.belay.sending.MessageService;
import dev.belay.sending.SendingService;
import dev.belay.server.BelayServer;
import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.web.WebApp;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the examples of {@code docs/guides/library-operations.md}, in an application that shares its
 * PostgreSQL schema with a server. The application has no HTTP transport.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EmbeddedEngineExampleTest {
  private static final String MASTER_KEY = Base64.getEncoder().encodeToString(new byte[32]);
  private static final RecordingHttpServer RECEIVER = new RecordingHttpServer();
  private static final List<String> HANDLED_KEYS = new CopyOnWriteArrayList<>();
  private static final OffsetClockScheduler CLOCK = new OffsetClockScheduler();

  private static String databaseUrl;
  private static BelayServer server;
  private static GatewayClient client;
  private static CookieHttpClient console;
  private static Belay belay;

  /** The server starts first, so it holds the maintenance lease. */
  @BeforeAll
  static void startNodes(@TempDir Path directory) throws IOException {
    databaseUrl = TestPostgres.formatUrl(TestPostgres.createMigratedDatabase());
    String documentedYaml =
        Files.readString(Path.of("../docs/guides/library-operations.md"))
            .replaceFirst("(?s).*?```yaml\n(.*?)```.*", "$1");
    String yaml =
        "listen: 127.0.0.1:0\n"
            + documentedYaml
                .replace("admin:\n", "admin:\n  listen: 127.0.0.1:0\n")
                .replace("outbound:\n", "outbound:\n  allow-networks: [127.0.0.0/8]\n");
    server =
        new BelayServer(
            TestConfig.writeConfig(directory, yaml),
            Map.of(
                "DATABASE_URL", databaseUrl,
                "BELAY_MASTER_KEY", MASTER_KEY,
                "BELAY_ADMIN_TOKEN", TestConfig.ADMIN_TOKEN));
    client =
        new GatewayClient("http://" + server.getAddress(), "http://" + server.getAdminAddress());
    console = CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, TestConfig.ADMIN_TOKEN);
    belay = createBuilder("order.*", "refund.*").start();
    waitUntilAsserted(
        () -> assertThat(console.readPage("/console/destinations")).contains("orders"));
  }

  /** The handler rejects an event whose key starts with {@code dead}, until it is replayed. */
  private static BelayBuilder createBuilder(String... types) {
    return Belay.builder()
        .set("database", databaseUrl)
        .set("master-key", MASTER_KEY)
        .set(
            "outbound",
            Map.of(
                "portal-url",
                "https://hooks.example.com",
                "allow-networks",
                List.of("127.0.0.0/8")))
        .loop(CLOCK)
        .source("psp", source -> source.provider("none").set("key", "/key").to("orders"))
        .transactionalHandler(
            "orders",
            options -> options.types(types),
            (message, _) -> {
              if (message.event().key().startsWith("dead") && message.replay() == 0) {
                throw new PermanentFailureException("no such order");
              }
              HANDLED_KEYS.add(message.event().key());
              return null;
            });
  }

  @AfterAll
  static void stopNodes() {
    try (RECEIVER;
        CLOCK;
        var _ = server) {
      belay.close();
    }
  }

  private static void sendWebhook(Belay node, String type, String key) {
    byte[] body = "{\"type\":\"%s\",\"key\":\"%s\"}".formatted(type, key).getBytes(UTF_8);
    assertThat(node.receive("psp", Request.post(Headers.NONE, body)).status()).isEqualTo(200);
  }

  private static void waitForState(String key, DeliveryState state) {
    SearchFilter filter = SearchFilter.builder().key(key).state(state).build();
    waitUntilAsserted(() ->
        assertThat(belay.operations().searchDeliveries(filter, PageRequest.first(2)).data())
            .hasSize(1));
  }

  @Test
  void serverDeliversToApplicationsTenantsAndServesTheirPortal() {
    String url = RECEIVER.getUrl();

    SendingService sending = belay.sending();
    sending
        .getEventTypeService()
        .upsertEventType("invoice.paid", EventTypeSettings.of("An invoice was paid"));
    Tenant acme = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));

    EndpointService endpoints = sending.getEndpointService(acme);
    Endpoint endpoint =
        endpoints.createEndpoint(
            EndpointSettings.of(url).withUid("billing").withEventTypes(List.of("invoice.paid")));
    String signingSecret = endpoints.getSecret(endpoint.id());

    sending.publishAndCommit(
        "acme", NewMessage.json("invoice.paid", "{\"id\":17}").eventId("inv-17"));

    waitUntilAsserted(() ->
        assertThat(
                sending
                    .getMessageService(acme)
                    .listEndpointAttempts("billing", MessageFilter.ANY, PageRequest.first(1))
                    .data())
            .hasSize(1));

    MessageService messages = sending.getMessageService(acme);
    Page<EndpointAttempt> attempts =
        messages.listEndpointAttempts("billing", MessageFilter.ANY, PageRequest.first(50));
    messages.resendMessage("inv-17", "billing");
    messages.recoverMessages("billing", Instant.now().minus(Duration.ofDays(1)), null);

    assertThat(attempts.data()).hasSize(1);
    waitUntilAsserted(() ->
        assertThat(RECEIVER.getRequests())
            .extracting(RecordingHttpServer.RecordedRequest::getText)
            .containsExactly("{\"id\":17}", "{\"id\":17}"));

    endpoints.updateEndpoint("billing", settings -> settings.withDescription("Accounting"));
    endpoints.rotateSecret("billing", null, Duration.ofHours(1));

    PortalLink link =
        sending
            .getPortalTokenService()
            .createLink(acme, Duration.ofHours(1), EnumSet.allOf(PortalPermission.class));

    assertThat(endpoints.getSecret("billing")).startsWith("whsec_").isNotEqualTo(signingSecret);
    assertThat(link.url()).startsWith("https://hooks.example.com/portal");
    assertThat(
            CookieHttpClient.signIn(client.url(), WebApp.PORTAL, link.token())
                .readPage("/portal/endpoints"))
        .contains("Accounting");
  }

  @Test
  void applicationSearchesAndReplays() {
    sendWebhook(belay, "order.paid", "dead-1");
    waitForState("dead-1", DeliveryState.DEAD);

    Operations operations = belay.operations();
    SearchFilter filter =
        SearchFilter.builder().source("psp").type("order.*").contains("dead-1").build();
    var events = new ArrayList<EventSummary>();
    String cursor = null;
    do {
      Page<EventSummary> page = operations.searchEvents(filter, PageRequest.of(100, cursor));
      events.addAll(page.data());
      cursor = page.next();
    } while (cursor != null);

    EventDetails details = operations.findEventDetails(events.getFirst().id()).orElseThrow();

    SearchFilter deadLetters =
        SearchFilter.builder().destination("orders").state(DeliveryState.DEAD).build();
    Page<DeliverySummary> deliveries =
        operations.searchDeliveries(deadLetters, PageRequest.first(50));
    BulkAction replay =
        operations.startBulkAction(
            new BulkActionRequest(
                BulkAction.Kind.REPLAY,
                deadLetters.toMap(),
                /* all= */ false,
                "The handler is fixed",
                /* dryRun= */ false,
                /* rate= */ null));

    assertThat(details.event().key()).isEqualTo("dead-1");
    assertThat(deliveries.data()).hasSize(1);
    assertThat(replay.count()).isEqualTo(1);
    waitForState("dead-1", DeliveryState.DELIVERED);
  }

  @Test
  void serverPausesAndReplaysHandlersDeliveriesButNeverRunsThem() {
    sendWebhook(belay, "order.paid", "dead-2");
    waitForState("dead-2", DeliveryState.DEAD);
    assertThat(console.readPage("/console/dead")).contains("no such order");
    assertThat(console.readPage("/console/destinations/orders")).contains("on another node");
    client.post("/destinations/orders/pause", "").assertOkAndParseJson();
    assertThat(belay.operations().getStatus().findDestination("orders").orElseThrow().paused())
        .isTrue();
    client.post("/destinations/orders/resume", "").assertOkAndParseJson();

    belay.close();
    client.post("/replays", "{\"key\":\"dead-2\",\"reason\":\"test\"}").assertOkAndParseJson();
    assertThat(client.awaitDeliveries("held", 1).get(0).get("attempts").asInt()).isEqualTo(1);
    belay = createBuilder("order.*", "refund.*").start();

    waitForState("dead-2", DeliveryState.DELIVERED);
    assertThat(HANDLED_KEYS).containsOnlyOnce("dead-2");
  }

  @Test
  @Order(Integer.MAX_VALUE) // It leaves the application's clock ahead of the server's.
  void serverLeavesReplayOfUnroutedEventsToApplicationWithTheirSource() {
    try (Belay olderVersion = createBuilder("order.*").build()) {
      sendWebhook(olderVersion, "refund.created", "unrouted");
    }
    waitUntilAsserted(
        () -> assertThat(console.readPage("/console/destinations")).contains("orders"));

    client
        .post("/replays", "{\"source\":\"psp\",\"unrouted\":\"true\",\"reason\":\"test\"}")
        .assertOkAndParseJson();
    CLOCK.advance(Duration.ofSeconds(5));

    waitForState("unrouted", DeliveryState.DELIVERED);
  }
}
