package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.server.http.Route;
import dev.belay.server.web.PageUrls;
import dev.belay.server.web.WebApp;
import dev.belay.testing.provider.ProviderVariant;
import io.vertx.core.http.HttpMethod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fills a server with data for every page, and derives the pages' URLs from the route table. A new
 * route is included by default, and fails the tests if it has a parameter that has no value here.
 */
final class PageFixture implements AutoCloseable {
  /** Part of the response body of the failing attempts. */
  static final String RESPONSE_TEXT = "the order service is unavailable";

  /** A segment and the parameter that follows it, such as {@code events/:id}. */
  private static final Pattern PATH_PARAMETER = Pattern.compile("([\\w-]+)/:\\w+");

  /** The ends of the GET routes that return no page. */
  private static final Set<String> NON_PAGE_SUFFIXES =
      Set.of(
          "/assets/:name",
          "/session",
          "/:submission",
          "/events/:id/body",
          "/events/:id/status",
          "/events/export",
          "/sign-in/oidc/callback",
          "/suggestions/sources",
          "/suggestions/destinations");

  /** The queries with which a route is visited. The default is one empty query. */
  private static final Map<String, List<String>> QUERIES_BY_ROUTE =
      Map.of(
          "/console/sources/_new", List.of("", "?provider=stripe"),
          "/console/actions/replay", List.of("?destination=shop&state=dead"),
          "/console/actions/discard", List.of("?destination=shop&state=dead"),
          "/console/actions/erase", List.of("?source=stripe"),
          "/console/events", List.of("", "?source=stripe&contains=pi_1"),
          "/portal/endpoints/new", List.of("", "?polling=true"),
          "/portal/messages", List.of("", "?state=retrying", "?state=cancelled"),
          "/console/tenants", List.of("", "?q=nobody"));

  /** Text without a break opportunity, which must not widen a page. */
  private static final String LONG_TYPE = "charge.dispute.funds_reinstated_after_manual_review";

  private final PortalTestBase test;
  private final BelayServer server;
  private final GatewayClient client;
  private final CookieHttpClient admin;
  private final ReconciledSourceFixture reconciledSource =
      new ReconciledSourceFixture(ProviderVariant.STRIPE);
  private final Map<String, String> valuesBySegment = new HashMap<>();
  private PortalTestBase.TestTenant tenant;

  /** The server must run {@link #createYaml}. */
  PageFixture(
      PortalTestBase test, BelayServer server, GatewayClient client, RecordingHttpServer receiver) {
    this.test = test;
    this.server = server;
    this.client = client;
    this.admin = test.signInOperator();
    receiver.respondWith(200, "");
    test.createTenant("globex", "{}");
    client.ingestEvent("evt_3PqK8sLkdIwHu7ix0aB1cD2e");
    client.awaitDeliveries("delivered", 2);
    addFailures(receiver);
    addManagedDefinitions();
    client.awaitDeliveries("dead", 2);
    admin.postWithCsrfToken(
        WebApp.CONSOLE,
        "/console/actions/replay",
        "destination=shop&state=dead&rate=1/h&reason=The+shop+is+fixed");
    client.post("/api-keys", "{\"name\":\"prometheus\",\"role\":\"metrics\"}");
    awaitText("/console", "dead letters", "id=\"alerts\"");
    awaitText("/console/tenants/acme", "Failing since");
    awaitText("/console/deliveries/missing-outcomes", "<tbody>");
  }

  static String createYaml(RecordingHttpServer receiver) {
    return TestConfig.createYaml(
            receiver, "retry: []", "types: [\"charge.*\"]", "outcome-within: 1s")
        + "outbound:\n  allow-networks: [127.0.0.1/32]\n"
        // This color is illegible as text in the light theme unless it is adjusted.
        + "  portal: {name: Shopline, color: \"#ffd400\"}\n";
  }

  private void addFailures(RecordingHttpServer receiver) {
    receiver.respondWith(503, "{\"error\":\"" + RESPONSE_TEXT + "\"}");
    tenant = test.createTenant("acme", "{}");
    test.createInvoiceTypes();
    valuesBySegment.put("event-types", "invoice.paid");
    valuesBySegment.putAll(
        Map.of(
            "tenants", "acme", "endpoints", tenant.endpointId(), "messages", tenant.messageId()));
    valuesBySegment.put("events", client.ingestEvent("evt_3PqK9tLkdIwHu7ix1fG3hI4j"));
    client.sendWebhook(GatewayClient.createStripeEvent("evt_3PqKAuLkdIwHu7ix2kL5mN6o", LONG_TYPE));
    client.sendWebhook(GatewayClient.createStripeEvent("evt_unrouted", "payout.paid"));
    client.sendWebhook("stripe", "whsec_wrong", "{}");
    client.sendWebhook("unknown", "whsec_wrong", "{}");
  }

  private void addManagedDefinitions() {
    assertThat(
            client
                .put("/destinations/warehouse", "{\"url\":\"http://127.0.0.1:1/hooks\"}")
                .getStatus())
        .isBetween(200, 201);
    reconciledSource.addSource(admin);
    reconciledSource.createMissingEvents(2);
    String actionPath =
        admin.awaitResultLocation(
            admin.postWithCsrfToken(
                WebApp.CONSOLE, "/console/sources/payments/reconcile", "since=2h&dry_run=true"));
    awaitText(actionPath, "Reconcile this period");
    valuesBySegment.putAll(
        Map.of(
            "sources", "payments",
            "destinations", "warehouse",
            "actions", actionPath.replaceFirst(".*/", "")));
  }

  private void awaitText(String path, String... expectedTexts) {
    createConditionFactory()
        .untilAsserted(() -> assertThat(admin.readPage(path)).contains(expectedTexts));
  }

  String getEndpointPath() {
    return PageUrls.forEndpoint(tenant.endpointId());
  }

  String getPortalUrl() {
    return tenant.portalUrl();
  }

  /** Returns the path and query of every page of {@code webApp}. */
  List<String> listPagePaths(WebApp webApp) {
    Stream<String> routePaths =
        server.listRoutes().stream()
            .filter(route -> route.getMethod().equals(HttpMethod.GET))
            .map(Route::getPath)
            .filter(webApp::containsPath)
            .filter(path -> NON_PAGE_SUFFIXES.stream().noneMatch(path::endsWith))
            .flatMap(path ->
                QUERIES_BY_ROUTE.getOrDefault(path, List.of("")).stream()
                    .map(query -> fillParameters(path) + query));
    // The definitions in the configuration file have the traffic, and their pages differ.
    Stream<String> fileDefinitionPaths =
        Stream.of(
            "/console/sources/stripe",
            "/console/destinations/shop",
            "/console/destinations/shop/editor");
    return Stream.concat(routePaths, fileDefinitionPaths.filter(webApp::containsPath)).toList();
  }

  private String fillParameters(String routePath) {
    return PATH_PARAMETER
        .matcher(routePath)
        .replaceAll(match -> {
          assertThat(valuesBySegment).as("a value for %s", routePath).containsKey(match.group(1));
          return match.group(1) + "/" + valuesBySegment.get(match.group(1));
        });
  }

  @Override
  public void close() {
    reconciledSource.close();
  }
}
