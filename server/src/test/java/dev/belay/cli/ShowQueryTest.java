package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShowQueryTest extends ServerTestBase {
  @Test
  void apiAndCliShowRequestMethodAndQuery() {
    restartServer(
        TestConfig.createYaml(receiver)
            .replace("sources:", "sources:\n  git: {provider: token, secret: only-for-tests}"));
    String id =
        GatewayClient.sendRequest(
                "PUT", client.url() + "/in/git?token=only-for-tests&url=git%40host", "")
            .assertOkAndParseJson()
            .path("id")
            .asString();

    assertThat(client.get("/events/" + id).assertOkAndParseJson().path("query").asString())
        .isEqualTo("url=git%40host");
    CliRunner cli =
        CliRunner.of(Map.of(), "--url", client.adminUrl(), "--token", TestConfig.ADMIN_TOKEN);
    assertThat(cli.run("show", id).assertSuccess())
        .containsPattern("Method +PUT\\R +Query +url=git%40host\\R")
        .doesNotContain("only-for-tests");
  }
}
