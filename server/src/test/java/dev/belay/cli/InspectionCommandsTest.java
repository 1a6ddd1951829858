package dev.belay.cli;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InspectionCommandsTest extends ServerTestBase {
  private CliRunner cli;

  @BeforeEach
  void createCli() {
    cli = CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
  }

  @Test
  void eventsPrintsPaginatedTableOrJson() {
    assertThat(cli.run("events").assertSuccess()).contains("No events.");
    String firstId = client.ingestEvent("evt_1");
    client.ingestEvent("evt_1");
    String secondId = client.ingestEvent("evt_2");

    List<String> lines = cli.run("events").assertSuccess().lines().toList();
    assertThat(lines).hasSize(3);
    assertThat(lines.get(2)).startsWith(firstId).endsWith("1 duplicate");
    assertThat(lines.get(1).indexOf("charge.succeeded")).isEqualTo(lines.get(0).indexOf("TYPE"));
    assertThat(
            cli.run("events", "--provider-event-id", "evt_2", "--json")
                .assertSuccessAndParseJson()
                .findValuesAsString("id"))
        .containsExactly(secondId);
    String cursor = cli.run("events", "-n", "1").stderr().replaceFirst(".*--cursor ", "").strip();
    assertThat(cli.run("events", "--cursor", cursor).assertSuccess())
        .contains(firstId)
        .doesNotContain(secondId);
    assertThat(cli.run("events", "--since", "soon").assertFailure(2)).contains("since");
  }

  @Test
  void showPrintsTimelineForEventDeliveryOrProviderId() {
    String id = createDeadLetters(1).getFirst();
    client.ingestEvent("evt_dead0");
    assertThat(cli.run("dead").assertSuccess()).contains(id, "422");
    assertThat(cli.run("status").stderr()).contains("dead letters");
    cli.run("replay", id, "--reason", "order restored").assertSuccess();
    String deliveryId = client.awaitDeliveries("delivered", 1).at("/0/id").asString();

    String output = cli.run("show", id).assertSuccess();

    assertThat(output)
        .containsSubsequence(
            "Received and stored",
            "from stripe",
            "Attempt 1: HTTP 422",
            "no such order",
            "shop: delivered after 2 attempts")
        .contains("Received again", "order restored", "Attempt 2: HTTP 200");
    assertThat(cli.run("show", deliveryId).assertSuccess()).isEqualTo(output);
    assertThat(cli.run("show", "evt_dead0").assertSuccess()).isEqualTo(output);
    assertThat(cli.run("show", id, "--body").assertSuccess())
        .isEqualTo(GatewayClient.createStripeEvent("evt_dead0", "charge.succeeded"));
    assertThat(cli.run("show", "evt_none").assertFailure(1)).contains("no event \"evt_none\"");
  }

  @Test
  void controlCharactersInUntrustedTextAreEscaped() {
    String controlCharacters = "\u001b[2J\u009b\u202e";
    receiver.respondWith(422, controlCharacters);
    String id =
        client
            .sendWebhook(
                GatewayClient.createStripeEvent("evt_\u202e", "charge.\\u001b[2J\\n\u009b"))
            .assertOkAndParseJson()
            .path("id")
            .asString();
    client.awaitDeliveries("dead", 1);
    var terminalCli = new CliRunner(Map.of(), "", true, cli.options());

    for (String command :
        List.of(
            "events",
            "events --json",
            "dead",
            "deliveries",
            "show " + id,
            "show --json " + id,
            "show --body " + id)) {
      assertThat(terminalCli.run(command.split(" ", -1)).assertSuccess())
          .as(command)
          .contains("[2J")
          .doesNotContain("\u001b", "\u009b", "\u202e");
    }
  }

  @Test
  void rejectedPrintsRejectionCause() {
    assertThat(client.sendWebhook("stripe", "whsec_invalid", "{}").getStatus()).isEqualTo(401);

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(cli.run("rejected", "--source", "stripe").assertSuccess())
                .contains("401", "signature"));
    assertThat(cli.run("rejected", "--source", "other").assertSuccess())
        .contains("No rejected requests.");
  }

  @Test
  void showResolvesProviderIdInBelayIdFormat() {
    String providerEventId = "msg_" + "a".repeat(27);
    String id = client.ingestEvent(providerEventId);
    assertThat(cli.run("show", providerEventId).assertSuccess()).startsWith("Event " + id);
  }
}
