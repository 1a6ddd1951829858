package dev.belay.server.console;

import static dev.belay.server.console.ReconciledSourceFixture.SOURCE_PATH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.server.web.WebApp;
import dev.belay.testing.provider.EventSpec;
import dev.belay.testing.provider.FakeEvent;
import dev.belay.testing.provider.Fault;
import dev.belay.testing.provider.ProviderVariant;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReconciliationPagesTest extends DefinitionPagesTestBase {
  private static final String ACTION_PATH = "/console/actions/1";

  private ReconciledSourceFixture fixture = new ReconciledSourceFixture(ProviderVariant.STRIPE);

  @AfterEach
  void closeFixture() {
    fixture.close();
  }

  @Test
  void dryRunOffersRunThatRecoversAndMarksMissingEvents() {
    fixture.addSource(operator);
    List<FakeEvent> events = fixture.createMissingEvents(21);
    String ordinaryEventId = client.ingestEvent("evt_ordinary");
    assertThat(readText("/sources/payments"))
        .contains("Nothing is verified yet.", "excludes the last 3m (grace-period)");

    fillForm(" 2h ").set("dry_run", "true").submitAndGetLocation();

    assertThat(awaitText(ACTION_PATH, "Events missing"))
        .contains("Dry run: reconcile payments", "Listed21", "Missing21", "Recovered0")
        .contains("The first 20 found");
    assertThat(readText("/events?recovered=true")).contains("No recovered event matches");

    HtmlForm offer = HtmlForm.load(operator, ACTION_PATH);
    String location = operator.awaitResultLocation(offer.submit());
    assertThat(operator.awaitResultLocation(offer.submit())).isEqualTo(location);

    assertThat(awaitText(location, "Duration"))
        .contains("Recovered21", "Period" + offer.get("since").replaceAll("[TZ]", " ") + "UTC")
        .doesNotContain("Reconcile this period", "Cancel");
    assertThat(readText("/actions"))
        .containsSubsequence(
            "Reconcile payments",
            "Recovered 21 listed, 21 missing, 21 recovered",
            "Dry run: reconcile payments",
            "Events missing 21 listed, 21 missing")
        .doesNotContain("discarded", "queued", "dead letters");
    assertThat(operator.get("/console/actions/3").getStatus()).isEqualTo(404);
    assertThat(readText("/sources/payments"))
        .contains("Verified complete up to", "Verified since", "Recovered21", "Outstanding0")
        .contains("The latest event was recovered")
        .doesNotContain("Events are arriving");
    assertThat(readText("/sources")).containsOnlyOnce("Verified up to");
    assertThat(readText("")).containsOnlyOnce("Verified up to");

    String recoveredPath =
        findLink(SOURCE_PATH, "/console/events?recovered=true&amp;source=payments");
    assertThat(operator.readPage(recoveredPath))
        .contains(events.stream().map(FakeEvent::id).toList())
        .contains("name=\"recovered\" value=\"true\"");
    assertThat(readText("/events?recovered=true")).doesNotContain("evt_ordinary");
    String searchPath = findLink(location, "/console/events?provider_event_id=");
    assertThat(operator.readPage(findLink(searchPath, "/console/events/evt_")))
        .contains("This event was recovered.");
    assertThat(readText("/events/" + ordinaryEventId)).doesNotContain("was recovered");
  }

  @Test
  void resentEventIsCountedAndMarked() {
    fixture.addSource(operator);
    fixture.api.createEvent(createOldEventSpec().withListedApiVersion("2019-02-19"));
    fixture.api.setWebhookSink(webhook -> {
      var headers = new ArrayList<String>();
      webhook.headers().forEach((name, value) -> headers.addAll(List.of(name, value)));
      GatewayClient.sendRequest(
          "POST",
          client.url() + "/in/payments",
          new String(webhook.body(), UTF_8),
          headers.toArray(String[]::new));
    });

    fillForm("2h").submitAndGetLocation();

    assertThat(awaitText(ACTION_PATH, "Duration")).contains("Recovered1", "Resent1");
    assertThat(
            operator.readPage(findLink("/console/events?recovered=true", "/console/events/evt_")))
        .contains("This event was recovered.")
        .doesNotContain("belay-recovered");
  }

  @Test
  void rejectedFormKeepsItsInputAndWaitingActionCanBeCancelled() {
    fixture.addSource(operator);
    for (String since : List.of("<b>\"soon", "2999-01-01")) {
      String html = fillForm(since).submitAndReadPage(400);
      assertThat(html)
          .contains("Nothing was started.", "data-refresh-seconds=\"0\"")
          .doesNotContain("<b>\"soon");
      assertThat(HtmlForm.parse(operator, html).get("since")).isEqualTo(since);
    }
    fixture.api.setRetryAfter(Duration.ofMinutes(10));
    fixture.api.injectFault(Fault.RATE_LIMITED, 0, 1);

    fillForm("60d").submitAndGetLocation();

    assertThat(awaitText(ACTION_PATH, "The action is waiting"))
        .contains("The period starts later than requested");
    assertThat(readText("/sources/payments")).contains("Action 1 is running");
    String conflictHtml = fillForm("3h").submitAndReadPage(409);
    assertThat(conflictHtml).contains("Action 1 is still reconciling", "See the running action");
    assertThat(HtmlForm.parse(operator, conflictHtml).get("since")).isEqualTo("3h");

    String location = HtmlForm.load(operator, ACTION_PATH).submitAndGetLocation();

    assertThat(awaitText(location, "Duration"))
        .contains("already recovered are kept", "DetailsCancelled", "The listing is incomplete")
        .doesNotContain("is waiting", "failed");
  }

  @Test
  void failedRunIsReportedOnEveryPageWithProviderTextEscaped() {
    receiver.respondWith(401, "{\"error\":{\"message\":\"<img src=x> is unknown\"}}");
    fixture.reconcileSettings.put("api-url", receiver.getUrl());
    fixture.addSource(operator);

    fillForm("2h").set("dry_run", "true").submitAndGetLocation();

    assertThat(awaitText(ACTION_PATH, "The action failed."))
        .contains("401")
        .doesNotContain("Reconcile this period", "Nothing missing");
    assertThat(readText("/actions")).contains("Failed", "401");
    assertThat(readText("/sources/payments"))
        .contains(
            "The last reconciliation failed.",
            "401",
            "Nothing is verified yet. The last run failed");
    assertThat(readText("/sources")).contains("Not verified yet", "Reconciliation failed");
    assertThat(readText(""))
        .contains("Reconciliation failed", "401")
        .doesNotContain("No alert is firing");
    for (String path : List.of(ACTION_PATH, SOURCE_PATH, "/console/actions", "/console")) {
      assertThat(operator.readPage(path))
          .contains("&lt;img src=x&gt;")
          .doesNotContain("<img src=x");
    }
  }

  @Test
  void outstandingEventIsReportedWithItsReason() {
    fixture.addSource(operator);
    fixture.api.createEvent(createOldEventSpec().withPaddingBytes(20_000));
    HtmlForm form = loadForm("/sources/payments/edit");
    form.set("yaml", form.get("yaml") + "max-body: 10KB\n").submitAndGetLocation();

    fillForm("2h").submitAndGetLocation();

    assertThat(awaitText(ACTION_PATH, "Some events were not recovered."))
        .contains("Events missing", "max-body");
    assertThat(readText("/sources/payments"))
        .contains("1 missing event is not recovered yet.", "over the source's max-body");
    assertThat(readText("/sources")).contains("1 outstanding");
    assertThat(readText("")).contains("1 outstanding", "over the source's max-body");
  }

  @Test
  void hintIsShownOnlyForSupportedProviderWithoutSetting() {
    addSource("managed");
    loadForm("/sources/_new?provider=shopify")
        .set("name", "store")
        .set("secret", FIRST_SECRET)
        .submitAndGetLocation();

    assertThat(readText("/sources/stripe"))
        .contains("add reconcile", "endpoint to this source in the configuration file.")
        .doesNotContain("Dry run");
    assertThat(readText("/sources/managed")).contains("endpoint under Other settings.");
    assertThat(readText("/sources/store")).doesNotContain("reconcile");
    assertThat(
            operator
                .postWithCsrfToken(WebApp.CONSOLE, "/console/sources/stripe/reconcile", "")
                .getText())
        .contains("has no reconcile setting");
    assertThat(operator.get("/console/actions/reconcile").getStatus()).isEqualTo(404);
  }

  @Test
  void editAddsAndKeepsSettingWithoutShowingCredentials() {
    fixture.close();
    fixture = new ReconciledSourceFixture(ProviderVariant.PAYPAL);
    String webhookId = String.valueOf(fixture.api.getSourceSettings().get("secret"));
    String apiKey = String.valueOf(fixture.reconcileSettings.get("api-key"));
    fixture.reconcileSettings.put("endpoint", webhookId);
    loadForm("/sources/_new?provider=paypal")
        .set("name", "payments")
        .set("secret", webhookId)
        .submitAndGetLocation();
    assertThat(readText("/sources/payments")).contains("an api-key and a client-id");

    loadForm("/sources/payments/edit")
        .set("yaml", SettingsYaml.format(Map.of("reconcile", fixture.reconcileSettings)))
        .submitAndGetLocation();
    HtmlForm form = loadForm("/sources/payments/edit");
    assertThat(form.get("yaml")).contains("api-key: (redacted)", "endpoint: (redacted)");
    form.set("to", "shop").submitAndGetLocation();

    fixture.createMissingEvents(1);
    fillForm("2h").set("dry_run", "true").submitAndGetLocation();
    assertThat(awaitText(ACTION_PATH, "Duration")).contains("Missing1");
    fixture.api.setSubscriptionReadAllowed(false);
    awaitText(fillForm("2h").submitAndGetLocation(), "The action failed.");
    for (String path :
        List.of(SOURCE_PATH, SOURCE_PATH + "/edit", "/console/actions", "/console")) {
      assertThat(operator.readPage(path)).doesNotContain(webhookId, apiKey);
    }
    assertThat(loadForm("/sources/payments/edit").set("provider", "stripe").submitAndReadPage(400))
        .doesNotContain(webhookId, apiKey);
  }

  private static EventSpec createOldEventSpec() {
    return EventSpec.of("order", 1).withCreatedAt(Instant.now().minus(Duration.ofHours(1)));
  }

  private HtmlForm fillForm(String since) {
    return HtmlForm.load(operator, SOURCE_PATH).set("since", since);
  }

  private String awaitText(String path, String expectedText) {
    return ReconciledSourceFixture.awaitText(operator, path, expectedText);
  }

  /** Returns the target of the page's first link that starts with {@code prefix}. */
  private String findLink(String path, String prefix) {
    String html = operator.readPage(path);
    int startIndex = html.indexOf("href=\"" + prefix) + "href=\"".length();
    assertThat(html).contains("href=\"" + prefix);
    return html.substring(startIndex, html.indexOf('"', startIndex)).replace("&amp;", "&");
  }
}
