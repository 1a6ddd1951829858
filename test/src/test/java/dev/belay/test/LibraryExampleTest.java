package dev.belay.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.http.Network;
import dev.belay.inbox.Inbox;
import dev.belay.inbox.Publication;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.PageRequest;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.Request;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantSettings;
import dev.belay.testing.Polling;
import dev.belay.testing.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** The examples of {@code docs/guides/library.md} that need no Spring. */
class LibraryExampleTest {
  private static final HikariDataSource pool = new HikariDataSource();
  private static final JdbcTemplate jdbc = new JdbcTemplate(pool);
  private static final String secret = "only-for-tests";
  private static TestBelay testBelay;

  @BeforeAll
  static void startBelay() {
    pool.setDataSource(TestPostgres.createDataSource(TestPostgres.createMigratedDatabase()));
    pool.setMaximumPoolSize(20);
    jdbc.execute("CREATE TABLE orders AS SELECT 'pi_1' AS payment, false AS paid");
    jdbc.execute("CREATE TABLE totals AS SELECT 0 AS sales");
    testBelay = TestBelay.start(pool, LibraryExampleTest::configureBuilder);
  }

  private static void configureBuilder(BelayBuilder builder) {
    builder
        .source("stripe", source -> source.provider("stripe").secret(secret).to("mail", "images"))
        .handler("warehouse", message -> message.event().type());
    builder.handler(
        "mail",
        options -> options.timeout(Duration.ofSeconds(30)),
        message -> {
          if (message.event().key() == null) {
            throw new PermanentFailureException("The event has no customer id.");
          }
          System.out.println(message.id() + ": " + message.text());
          return "mailed";
        });

    builder.handler("images", options -> options.ordered().spread(4), message -> null);
  }

  @AfterAll
  static void closeBelay() {
    try (pool) {
      testBelay.close();
    }
  }

  @Test
  void transactionalHandlerAppliesWebhookFromWebServer() throws Exception {
    Belay belay =
        Belay.builder()
            .dataSource(pool)
            .source("stripe", source -> source.provider("stripe").secret(secret).to("orders"))
            .transactionalHandler(
                "orders",
                options -> options.types("payment_intent.succeeded").ordered(),
                (message, connection) -> {
                  try (var update =
                      connection.prepareStatement(
                          "UPDATE orders SET paid = true WHERE payment = ?")) {
                    update.setString(1, message.event().key());
                    if (update.executeUpdate() == 0) {
                      // Throwing rolls back and retries. Returning would record the event as
                      // applied.
                      throw new IllegalStateException("no order for " + message.event().key());
                    }
                    return "order-paid";
                  }
                })
            .start();

    var server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    addIngressRoute(server, belay);
    server.start();
    String body =
        "{\"id\":\"1\",\"type\":\"payment_intent.succeeded\",\"data\":{\"object\":{\"id\":\"pi_1\"}}}";
    Request signed = testBelay.createRequest("stripe", TestWebhook.of(body));
    var request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/in/stripe"))
            .POST(HttpRequest.BodyPublishers.ofByteArray(signed.body()));
    signed.headers().forEach(request::header);

    try (belay;
        var client = HttpClient.newHttpClient()) {
      assertThat(client.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(200);
      Polling.waitUntilAsserted(
          () -> assertThat(jdbc.queryForObject("SELECT paid FROM orders", Boolean.class)).isTrue());
    } finally {
      server.stop(0);
    }
  }

  private static void addIngressRoute(HttpServer server, Belay belay) {
    server.createContext(
        "/in/",
        exchange -> {
          String source = exchange.getRequestURI().getPath().substring("/in/".length());
          int limit = Objects.requireNonNullElse(belay.reception().bodyLimit(source), 0);
          var headers = new ArrayList<Map.Entry<String, String>>();
          exchange
              .getRequestHeaders()
              .forEach(
                  (name, values) -> values.forEach(value -> headers.add(Map.entry(name, value))));
          Answer response =
              belay.receive(
                  source,
                  new Request(
                      exchange.getRequestMethod(),
                      exchange.getRequestURI().getRawQuery(),
                      Headers.copyOf(headers),
                      exchange
                          .getRequestBody()
                          .readNBytes(limit + 1), // one extra byte triggers a 413
                      exchange.getRemoteAddress().getAddress().getHostAddress()));
          response.headers().forEach(exchange.getResponseHeaders()::add);
          exchange.sendResponseHeaders(response.status(), 0);
          exchange.getResponseBody().write(response.body());
          exchange.close();
        });
  }

  @Test
  void urlDestinationStartsOnlyWithNetwork() {
    try (Network network = Network.start();
        Belay belay =
            Belay.builder()
                .dataSource(pool)
                .transport(network.transport())
                .loop(network.loop())
                .destination("warehouse", options -> options.url("http://localhost:3000/orders"))
                .start()) {
      // The application runs.
    }

    assertThatThrownBy(() ->
            Belay.builder()
                .dataSource(pool)
                .destination("warehouse", options -> options.url("http://localhost:3000/orders"))
                .start())
        .hasMessageContaining("belay-http");
  }

  @Test
  void handlerReturnsOutcomeOrRejectsEvent() {
    testBelay.send("stripe", TestWebhook.ofSample());
    assertThat(testBelay.awaitDelivery("mail").outcome()).isEqualTo("mailed");
    assertThat(testBelay.awaitDelivery("images").destination()).matches("images~[1-4]");

    testBelay.send("stripe", "{\"id\":\"without-key\"}");
    assertThat(testBelay.awaitDelivery("mail").state()).isEqualTo(DeliveryState.DEAD);
  }

  @Test
  void inboxAppliesEventOnce() throws SQLException {
    String eventId = "evt_1";
    for (int i = 0; i < 2; i++) {
      Inbox inbox = Inbox.over(pool);
      Inbox.Applied applied =
          inbox.once(
              "billing",
              eventId,
              connection -> {
                try (var update =
                    connection.prepareStatement("UPDATE totals SET sales = sales + 1")) {
                  update.executeUpdate();
                }
                return "counted";
              });

      assertThat(applied.first()).isEqualTo(i == 0);
    }
    assertThat(jdbc.queryForObject("SELECT sales FROM totals", Integer.class)).isEqualTo(1);
  }

  @Test
  void outboxPublishesWithTransaction() throws SQLException {
    Belay belay = testBelay.getBelay();
    String json = "{}";
    var acme = belay.sending().getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      // Your own writes go here.
      belay
          .outbox()
          .publish(connection, Publication.json("order.paid", json).key("o-1").to("warehouse"));
      connection.commit();

      belay.sending().publish(connection, "acme", NewMessage.json("invoice.paid", json));

      connection.commit();
    }

    assertThat(testBelay.awaitDelivery("warehouse").outcome()).isEqualTo("order.paid");
    assertThat(
            belay
                .sending()
                .getMessageService(acme)
                .listMessages(MessageFilter.ANY, PageRequest.first(2))
                .data())
        .hasSize(1);
  }
}
