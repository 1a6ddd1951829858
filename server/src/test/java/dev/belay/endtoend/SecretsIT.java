package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsIT extends ProcessTestBase {
  private static final String SECRET_MARKER = "hushHush";

  @Test
  void secretsNeverAppearInLogApiOrCommandOutput() {
    receiver.respondWith(422, "rejected");
    String yaml =
        TestConfig.createYaml(
                receiver,
                "secret: whsec_" + SECRET_MARKER.repeat(4),
                "headers: {Authorization: Bearer " + SECRET_MARKER + "}")
            .replace(receiver.getUrl(), receiver.getUrl() + "?key=" + SECRET_MARKER)
            .replace(
                "destinations:",
                "  plain: {provider: token, secret: "
                    + SECRET_MARKER.repeat(4)
                    + ", to: [shop]}\ndestinations:");
    TestConfig.writeConfig(workingDirectory, yaml);
    startServer();
    String id =
        BelayProcess.runCommand(workingDirectory, "send", "plain", "--json", "--url", client.url())
            .assertSuccessAndParseJson()
            .path("id")
            .asString();
    client.ingestEvent("evt_1");
    GatewayClient.sendRequest(
        "POST",
        client.url() + "/in/plain?token=" + SECRET_MARKER,
        "{}",
        "Authorization",
        "Bearer " + SECRET_MARKER);
    client.awaitDeliveries("dead", 2);
    createConditionFactory()
        .until(() -> !client.get("/rejections").assertOkAndParseJson().path("data").isEmpty());

    var outputs = new ArrayList<String>();
    for (String path :
        List.of("/status", "/events", "/events/" + id, "/deliveries", "/rejections")) {
      outputs.add(client.get(path).assertOkAndParseJson().toString());
    }
    outputs.add(client.sendAdminRequest("GET", "/status", "", SECRET_MARKER).getText());
    TestConfig.writeConfig(workingDirectory, yaml.replace("secret: whsec_", "secret: [\"whsec_"));
    outputs.add(BelayProcess.runCommand(workingDirectory, "check").assertFailure(2));
    server.awaitOutput("is invalid");
    outputs.add(server.readOutput());

    assertThat(outputs)
        .allSatisfy(text ->
            assertThat(text)
                .doesNotContain(SECRET_MARKER, TestConfig.STRIPE_SECRET, TestConfig.ADMIN_TOKEN));
  }
}
