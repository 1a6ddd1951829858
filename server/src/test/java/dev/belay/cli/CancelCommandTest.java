package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.cli.client.CommandException;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CancelCommandTest extends ServerTestBase {
  @Test
  void cancelStopsReplayAndReportsRestoredCount() {
    CliRunner cli =
        CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
    createDeadLetters(3);
    cli.run("pause", "shop").assertSuccess();
    String preview =
        cli.run("replay", "--all", "--dry-run", "--json")
            .assertSuccessAndParseJson()
            .path("preview")
            .asString();
    String actionId =
        cli.run(
                "replay",
                "--all",
                "--reason",
                "fixed",
                "--rate",
                "1/h",
                "--preview",
                preview,
                "--no-wait",
                "--json")
            .assertSuccessAndParseJson()
            .path("id")
            .asString();
    assertThat(cli.run("actions").assertSuccess()).contains("running", "1 held");

    assertThat(cli.run("cancel", actionId).assertSuccess())
        .contains("Cancelled replay " + actionId + " after 1 of 3. 1 delivery returned");
    assertThat(cli.run("actions").assertSuccess()).contains("cancelled");
    assertThat(client.listDeliveries("dead")).hasSize(3);
    assertThat(client.post("/actions/999/cancel", "").getStatus()).isEqualTo(404);
    assertThat(cli.run("cancel", "latest").exitCode()).isEqualTo(CommandException.EXIT_USAGE);
  }
}
