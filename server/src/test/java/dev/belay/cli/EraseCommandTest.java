package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.cli.client.CommandException;
import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class EraseCommandTest extends ServerTestBase {
  private static final String SUBJECT = "evt_alice";

  private CliRunner createCli(String token) {
    return CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", token);
  }

  @Test
  void eraseTakesPreviewedEventsAndReportsThemAsErased() {
    CliRunner cli = createCli(TestConfig.ADMIN_TOKEN);
    String eventId = client.ingestEvent(SUBJECT);
    client.ingestEvent("evt_bob");
    assertThat(cli.run("erase", "--contains", SUBJECT, "--dry-run").assertSuccess())
        .contains("Would erase 1 event.");
    JsonNode preview =
        cli.run("erase", "--contains", SUBJECT, "--dry-run", "--json").assertSuccessAndParseJson();
    assertThat(preview.toString()).doesNotContain(SUBJECT);
    assertThat(cli.run("erase", "--contains", SUBJECT).exitCode())
        .isEqualTo(CommandException.EXIT_USAGE);
    client.ingestEvent(SUBJECT + "_late");

    assertThat(
            cli.run(
                    "erase",
                    "--contains",
                    SUBJECT,
                    "--preview",
                    preview.path("preview").asString(),
                    "--reason",
                    "ticket 7")
                .assertSuccess())
        .contains("Erased 1 event.");

    assertThat(cli.run("show", eventId).assertSuccess())
        .contains("Erased", "ticket 7")
        .doesNotContain(SUBJECT);
    assertThat(cli.run("show", eventId, "--body").exitCode()).isEqualTo(1);
    assertThat(cli.run("actions").assertSuccess())
        .contains("admin.token", "erase", "contains=(redacted)", "finished");
    assertThat(client.get("/audit-log").getText())
        .contains("erasure.start", "body.search", "ticket 7")
        .doesNotContain(SUBJECT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"erase --dry-run", "export"})
  void mistypedFilterIsAnErrorInsteadOfAnEmptyResult(String command) {
    Function<String, CommandResult> runner =
        options -> createCli(TestConfig.ADMIN_TOKEN).run((command + " " + options).split(" "));

    runner.apply("--source stripe").assertSuccess();
    assertThat(runner.apply("--source strype").assertFailure(2)).contains("source is \"strype\"");
    assertThat(runner.apply("--tenant acme").assertFailure(2)).contains("tenant is \"acme\"");
    assertThat(runner.apply("--since 1h --until 2h").assertFailure(2)).contains("is after until");
  }

  @Test
  void unfinishedPreviewContinuesDryRunAndCannotConfirm() {
    client.ingestEvent(SUBJECT + "1");
    client.ingestEvent(SUBJECT + "2");
    // A token that has counted 5 matches up to the first event.
    String request = "{\"contains\":\"%s\",\"preview\":\"1-2-5-0-0-1\",".formatted(SUBJECT);

    JsonNode dryRun =
        client
            .post("/erasures", request + "\"dry_run\":true,\"incremental\":true}")
            .assertOkAndParseJson();
    GatewayClient.Response confirmation = client.post("/erasures", request + "\"reason\":\"r\"}");

    assertThat(dryRun.path("preview").asString()).isEqualTo("1-2-6");
    assertThat(confirmation.getStatus()).isEqualTo(400);
    assertThat(confirmation.getText()).contains("unfinished dry run");
  }

  @Test
  void onlyAdminCancelsErasure() {
    client.ingestEvent(SUBJECT + "1");
    client.ingestEvent(SUBJECT + "2");
    CliRunner cli = createCli(TestConfig.ADMIN_TOKEN);
    String operatorToken =
        client
            .post("/api-keys", "{\"name\":\"support\",\"role\":\"operator\"}")
            .parseJson()
            .path("token")
            .asString();
    String id =
        cli.run("erase", "--all", "--reason", "r", "--rate", "1/h", "--no-wait", "--json")
            .assertSuccessAndParseJson()
            .path("id")
            .asString();

    GatewayClient.Response refusal =
        client.sendAdminRequest("POST", "/actions/" + id + "/cancel", "", operatorToken);

    assertThat(refusal.getStatus()).isEqualTo(403);
    assertThat(refusal.getText()).contains("admin");
    assertThat(cli.run("cancel", id).assertSuccess())
        .contains("Cancelled erasure " + id, "stay erased");
    assertThat(client.get("/audit-log").getText()).containsOnlyOnce("action.cancel");
  }
}
