package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient.Response;
import dev.belay.model.PageRequest;
import dev.belay.server.web.WebApp;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Tests the console's pages for API keys and the audit log. */
class AccessPagesTest extends PortalTestBase {
  private static final Pattern TOKEN = Pattern.compile("belay_\\p{XDigit}{48}");

  @Test
  void tokenIsShownOnceAndKeyWorksUntilRevoked() {
    CookieHttpClient admin = signInOperator();
    HtmlForm form = HtmlForm.load(admin, "/console/keys/_new").set("name", " <b>Support</b> ");

    String token =
        TOKEN.matcher(form.submitAndReadPage(200)).results().findFirst().orElseThrow().group();
    String repeatLocation = form.submitAndGetLocation();

    String listPage = admin.readPage(repeatLocation);
    assertThat(listPage).doesNotContain(token, "<b>Support");
    assertThat(HtmlForm.extractText(listPage))
        .contains("its token is shown only once", "<b>Support</b>", "viewer", "Active");
    JsonNode keys = client.get("/api-keys").assertOkAndParseJson().path("data");
    assertThat(keys).hasSize(1);
    assertThat(
            Duration.between(
                Instant.parse(keys.at("/0/created_at").asString()),
                Instant.parse(keys.at("/0/expires_at").asString())))
        .hasDays(90);
    assertThat(client.sendAdminRequest("GET", "/status", "", token).getStatus()).isEqualTo(200);

    assertThat(listPage).contains("data-confirm=\"Revoke the key");
    assertThat(
            HtmlForm.extractText(
                admin.readPage(HtmlForm.parse(admin, listPage).submitAndGetLocation())))
        .contains("The key was revoked.", "Revoked")
        .doesNotContain("Active");
    assertThat(client.sendAdminRequest("GET", "/status", "", token).getStatus()).isEqualTo(401);
    assertThat(
            admin.postWithCsrfToken(WebApp.CONSOLE, "/console/keys/key_0/revoke", "").getStatus())
        .isEqualTo(404);
  }

  @Test
  void invalidFormNamesCauseAndCanBeCorrected() {
    client.put("/destinations/queue", "{\"pull\":true}");
    CookieHttpClient admin = signInOperator();
    HtmlForm form =
        HtmlForm.load(admin, "/console/keys/_new")
            .set("name", "worker")
            .set("role", "consumer")
            .set("expires_in", "never");

    String errorPage = form.submitAndReadPage(400);
    assertThat(HtmlForm.extractText(errorPage)).contains("destinations must name");
    assertThat(HtmlForm.parse(admin, errorPage).valuesByName())
        .containsEntry("name", List.of("worker"))
        .containsEntry("role", List.of("consumer"));
    assertThat(form.set("expires_in", "soon").submitAndReadPage(400))
        .contains("expires_in must be a duration");

    assertThat(
            HtmlForm.extractText(
                form.set("expires_in", "never")
                    .set("destinations", "queue")
                    .submitAndReadPage(200)))
        .contains("Destinationsqueue", "ExpiresNever");
  }

  @Test
  void auditLogIsSearchedPagedAndLinked() {
    String eventId = client.ingestEvent("evt_1");
    client.post("/destinations/shop/pause", "");
    for (int count = 0; count <= PageRequest.DEFAULT_LIMIT; count++) {
      client.get("/events/" + eventId + "/body");
    }
    CookieHttpClient admin = signInOperator();

    assertThat(
            admin.readPage(
                "/console/audit-log?actor=+Admin.Token&action=pause&target=shop&since=1h&until="))
        .contains(
            "<strong>destination.pause",
            "href=\"/console/destinations/shop\">destination:shop",
            "127.0.0.1")
        .doesNotContain("<strong>body.read");
    String firstPage = admin.readPage("/console/audit-log?action=body.read");
    assertThat(firstPage).contains("href=\"/console/events/" + eventId + "\"");
    String nextUrl =
        Pattern.compile("rel=\"next\" href=\"([^\"]*)")
            .matcher(firstPage)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    assertThat(admin.readPage(nextUrl.replace("&amp;", "&")))
        .containsOnlyOnce("<strong>body.read")
        .doesNotContain("<strong>destination.pause");
    assertThat(admin.readPage("/console/audit-log?until=1h")).contains("No entry matches");

    Response invalid = admin.get("/console/audit-log?since=lately");
    assertThat(invalid.getStatus()).isEqualTo(400);
    assertThat(HtmlForm.extractText(invalid.getText()))
        .contains("since is \"lately\", but must be a time");
  }
}
