package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.web.PageUrls;
import dev.belay.server.web.WebApp;
import java.util.List;
import org.junit.jupiter.api.Test;

class DestinationHealthPagesTest extends PortalTestBase {
  private static final String SHOP_PATH = PageUrls.forDestination("shop");

  @Test
  void connectionErrorIsShownWithItsAge() {
    receiver.close();
    client.ingestEvent("evt_1");
    CookieHttpClient operator = signInOperator();
    createConditionFactory().until(() -> operator.readPage(SHOP_PATH).contains("Unreachable"));

    assertThat(List.of("/console", "/console/destinations", SHOP_PATH))
        .allSatisfy(path ->
            assertThat(operator.readPage(path))
                .containsPattern("Last error \\(<time .*</time>\\): .*refused")
                .contains("Unreachable")
                .doesNotContain("Active", "No alert is firing"));
  }

  @Test
  void successfulRetryMakesDestinationActiveAgain() {
    receiver.respondWith(500, "");
    client.ingestEvent("evt_1");
    CookieHttpClient operator = signInOperator();
    createConditionFactory().until(() -> operator.readPage(SHOP_PATH).contains("Failing"));

    receiver.respondWith(200, "");
    client.post("/destinations/shop/retry", "").assertOkAndParseJson();

    createConditionFactory()
        .until(() -> operator.readPage(SHOP_PATH).contains("An attempt has succeeded since"));
    createConditionFactory().until(() -> operator.readPage(SHOP_PATH).contains("Active"));
  }

  @Test
  void pagesShowThatMonitoringIsOff() {
    restartServer(TestConfig.createYaml(receiver, "retry: [1h]") + "monitoring: off\n");
    receiver.respondWith(500, "");
    client.ingestEvent("evt_1");
    CookieHttpClient operator = signInOperator();
    createConditionFactory().until(() -> operator.readPage(SHOP_PATH).contains("Retrying"));

    assertThat(List.of("/console", SHOP_PATH))
        .allSatisfy(path ->
            assertThat(operator.readPage(path))
                .contains("Monitoring is off")
                .doesNotContain("No alert is firing", "Active", "Success rate"));
  }

  @Test
  void spreadDestinationHasOnePageThatCountsAllHeldKeys() {
    restartOnPostgres("ordered: true", "spread: 3");
    receiver.respondWith(422, "");
    for (int index = 0; index < 50; index++) {
      client
          .sendWebhook(
              GatewayClient.createStripeEvent("evt_" + index, "t")
                  .replace("pi_1", "pi_" + index / 2))
          .assertOkAndParseJson();
    }
    client.awaitDeliveries("dead", 25);
    CookieHttpClient operator = signInOperator();

    createConditionFactory()
        .until(() -> operator.readPage(SHOP_PATH).contains("20 of 25 held keys"));
    assertThat(operator.readPage("/console/destinations")).containsOnlyOnce(SHOP_PATH);
    assertThat(
            operator
                .postWithCsrfToken(WebApp.CONSOLE, SHOP_PATH + "~1/pause", "")
                .getHeader("Location"))
        .isEqualTo(SHOP_PATH + "?done=paused");
    assertThat(
            client
                .get("/status")
                .assertOkAndParseJson()
                .path("destinations")
                .findValuesAsString("paused"))
        .containsOnly("true");
  }

  @Test
  void pauseMessageIsHiddenAfterAnotherOperatorResumes() {
    CookieHttpClient operator = signInOperator();
    String location =
        operator.postWithCsrfToken(WebApp.CONSOLE, SHOP_PATH + "/pause", "").getHeader("Location");
    assertThat(operator.readPage(location)).contains("Paused. Events are stored", ">Resume<");

    client.post("/destinations/shop/resume", "").assertOkAndParseJson();

    assertThat(operator.readPage(location)).doesNotContain("Paused", ">Resume<");
  }
}
