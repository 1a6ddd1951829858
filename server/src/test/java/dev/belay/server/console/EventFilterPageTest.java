package dev.belay.server.console;

import static dev.belay.server.console.EventListFixture.findUrl;
import static dev.belay.server.console.EventListFixture.listEventIds;
import static dev.belay.server.console.EventListFixture.sendEvent;
import static dev.belay.server.console.EventListFixture.sendEvents;
import static dev.belay.server.console.EventListFixture.signInWithRole;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.internal.access.Role;
import dev.belay.server.web.WebApp;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventFilterPageTest extends PortalTestBase {
  private CookieHttpClient admin;

  private void restartAndSignIn(String yaml) {
    restartServer(yaml);
    admin = signInOperator();
  }

  private String searchFor(String text) {
    return admin.get("/console/events?q=" + URLEncoder.encode(text, UTF_8)).getHeader("Location");
  }

  private HtmlForm loadForm() {
    return HtmlForm.load(admin, "/console/events");
  }

  @Test
  void shortenedAndPastedValuesFindTheirEvents() {
    restartAndSignIn(EventListFixture.createYaml(receiver));
    String paidId = sendEvent(client, "ord_1001_a", "invoice.paid", "cus_778899", "");
    String voidedId = sendEvent(client, "ord_2002_b", "invoice.voided", " padded ", "");
    sendEvent(client, "ord_3003_c", "refund.created", "star*", "");

    assertThat(searchFor("\u00a0ord_1001_a\t")).isEqualTo("/console/events/" + paidId);
    assertThat(searchFor(" padded ")).isEqualTo("/console/events/" + voidedId);
    for (String text :
        List.of(
            "ord_10",
            "ord_10…",
            "cus_77...",
            "cus_77*",
            "invoice.p",
            paidId.substring(0, 14) + "…")) {
      assertThat(listEventIds(admin.readPage(searchFor(text)))).as(text).containsExactly(paidId);
    }
    assertThat(listEventIds(admin.readPage(searchFor("invoice.*"))))
        .containsExactly(voidedId, paidId);
    assertThat(admin.readPage("/console/events?q=nothing")).contains("No event matches");

    assertThat(loadForm().set("key", " cus_778899\u200b ").submitAndGetLocation())
        .isEqualTo("/console/events?key=cus_778899");
    assertThat(loadForm().set("event_id", paidId.substring(0, 12)).submitAndGetLocation())
        .isEqualTo("/console/events?event_id_prefix=" + paidId.substring(0, 12));
    assertThat(loadForm().set("key", "cus_77…").set("type", "invoice.…").submitAndGetLocation())
        .isEqualTo("/console/events?key_prefix=cus_77&type=invoice.*");
    // A link's value is exact, and stays so when its form is submitted unedited.
    for (String query : List.of("key=+padded+", "key=star*", "key_prefix=cus_77")) {
      String url = "/console/events?" + query;
      assertThat(listEventIds(admin.readPage(url))).as(query).hasSize(1);
      assertThat(HtmlForm.load(admin, url).submitAndGetLocation()).isEqualTo(url);
    }
  }

  @Test
  void typedTimesAreResolvedInTheBrowsersZone() {
    admin = signInOperator();

    assertThat(
            loadForm()
                .set("time_zone", "Asia/Kolkata")
                .set("since", " 2027-01-06 13:30")
                .set("until", "2027-01-07")
                .submitAndGetLocation())
        .isEqualTo(
            "/console/events?since=2027-01-06T08%3A00%3A00Z&until=2027-01-07T18%3A29%3A59.999Z");
    assertThat(
            loadForm().set("since", "2027-01-06 13:30").set("until", "2h").submitAndGetLocation())
        .isEqualTo("/console/events?since=2027-01-06T13%3A30%3A00Z&until=2h");

    // A rejected form keeps local times as typed, and can be submitted again.
    HtmlForm form = loadForm().set("time_zone", "Asia/Kolkata").set("since", "2027-01-06 13:30");
    assertThat(form.set("until", "soon").submitAndReadPage(400))
        .contains("until is", "value=\"soon\"", "value=\"2027-01-06 13:30\"")
        .doesNotContain("data-instant");
    assertThat(form.set("until", "").submitAndGetLocation()).contains("T08%3A00");
    assertThat(form.set("time_zone", "Mars/Olympus").submitAndReadPage(400))
        .contains("time_zone is");
  }

  @Test
  void listsShowTotalsAndLinkToNewerPages() {
    restartAndSignIn(EventListFixture.createYaml(receiver));
    List<String> ids = sendEvents(client, "ord_", 52, "");

    for (String listName : List.of("events", "deliveries")) {
      String firstPage = admin.readPage("/console/" + listName + "?source=orders");
      assertThat(firstPage).contains(">52 " + listName + "<").doesNotContain("Newer");
      String olderPage = admin.readPage(findUrl(firstPage, "rel=\"next\" href=\"(.*?)\""));
      assertThat(listEventIds(olderPage)).isEqualTo(ids.subList(50, 52));
      assertThat(olderPage).contains(">52 " + listName + "<").doesNotContain("Older");
      String newerUrl = findUrl(olderPage, "rel=\"prev\" href=\"(.*?)\"");
      assertThat(newerUrl).contains("source=orders");
      assertThat(listEventIds(admin.readPage(newerUrl))).isEqualTo(ids.subList(0, 50));
    }
  }

  @Test
  void bodySearchContinuesWithoutScriptsAndKeepsItsTextOutOfUrls() {
    restartAndSignIn(EventListFixture.createYaml(receiver));
    List<String> ids = sendEvents(client, "ord_", 51, "zoe@example.com");
    sendEvent(client, "other", "order.paid", "other", "max@example.com");

    String url =
        loadForm().set("source", "orders").set("contains", "zoe@example").submitAndGetLocation();
    String firstPage = admin.readPage(url);
    assertThat(url).contains("contains=").doesNotContain("zoe");
    assertThat(firstPage)
        .contains("50 matches so far", "back to <time", "/console/actions/erase?contains=")
        .doesNotContainPattern("href=\"[^\"]*zoe");
    String lastPage = admin.readPage(findUrl(firstPage, "rel=\"next\" href=\"(.*?)\">Continue"));
    assertThat(listEventIds(firstPage)).isEqualTo(ids.subList(0, 50));
    assertThat(listEventIds(lastPage)).containsExactly(ids.getLast());
    assertThat(lastPage).contains("The search is complete. It read 52 bodies.");

    assertThat(admin.readPage(findUrl(firstPage, "href=\"(/console/events/export.*?)\"")))
        .contains(ids)
        .doesNotContain("\"other\"");

    GatewayClient.Response otherSession = signInOperator().get(url);
    assertThat(otherSession.getStatus()).isEqualTo(400);
    assertThat(otherSession.getText())
        .contains("another session", "value=\"orders\"")
        .doesNotContain("zoe");

    CookieHttpClient viewer = signInWithRole(client, Role.VIEWER);
    assertThat(viewer.get("/console/events?contains=zoe").getStatus()).isEqualTo(403);
    assertThat(
            viewer.postWithCsrfToken(WebApp.CONSOLE, "/console/events", "contains=zoe").getStatus())
        .isEqualTo(403);
    for (String path :
        List.of("/console/events?source=orders", "/console/deliveries?state=delivered")) {
      assertThat(viewer.readPage(path))
          .doesNotContain("name=\"contains\"", "/console/actions/", "/export");
    }
    assertThat(signInWithRole(client, Role.OPERATOR).readPage("/console/events?source=orders"))
        .contains(
            "name=\"contains\"", "/console/events/export?source=orders", "/console/actions/replay")
        .doesNotContain("/console/actions/erase");
  }

  @Test
  void pickersSuggestFromThousandsOfNamesAndAcceptShortenedEndpoints() {
    String sourcesYaml =
        IntStream.range(0, 2000)
            .mapToObj("  store-%04d: {provider: none, to: [shop]}\n"::formatted)
            .collect(Collectors.joining());
    restartAndSignIn(
        EventListFixture.createYaml(receiver).replace("sources:\n", "sources:\n" + sourcesYaml)
            + "outbound:\n  allow-networks: [127.0.0.1/32]\n");

    assertThat(admin.readPage("/console/deliveries"))
        .contains("<option value=\"shop\">")
        .hasSizeLessThan(30_000);
    assertThat(admin.readPage("/console/suggestions/sources?text=E-1999"))
        .isEqualTo("[\"store-1999\"]");
    assertThat(
            admin
                .get("/console/suggestions/sources?text=s")
                .parseJson()
                .valueStream()
                .map(name -> name.asString()))
        .hasSize(NameSuggestions.MAX_SUGGESTIONS)
        .startsWith("store-0000");

    TestTenant tenant = createTenant("acme", "{}");
    client.awaitDeliveries("delivered", 1);
    String label = findUrl(admin.readPage("/console/deliveries"), ">(Endpoint …\\w+)<");
    for (String text : List.of(label, label.replace("Endpoint …", "..."), tenant.endpointId())) {
      String url =
          HtmlForm.load(admin, "/console/deliveries")
              .set("destination", text)
              .submitAndGetLocation();
      assertThat(listEventIds(admin.readPage(url)))
          .containsExactly(tenant.messageId().replace("msg_", "evt_"));
    }
  }
}
