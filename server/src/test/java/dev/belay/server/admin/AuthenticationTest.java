package dev.belay.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ServerTestBase;
import dev.belay.harness.TestConfig;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuthenticationTest extends ServerTestBase {
  @Test
  void sendTokenCanReportOutcomes() {
    client.ingestEvent("evt_1");
    String path =
        "/deliveries/" + client.awaitDeliveries("delivered", 1).at("/0/id").asString() + "/outcome";
    String body = "{\"outcome\":\"100% paid\"}";

    assertThat(client.sendAdminRequest("POST", path, body, "wrong").getStatus()).isEqualTo(401);
    client.sendAdminRequest("POST", path, body, TestConfig.SEND_TOKEN).assertOkAndParseJson();

    assertThat(
            client
                .get("/deliveries?outcome=100%25+paid")
                .assertOkAndParseJson()
                .at("/data/0/outcome")
                .asString())
        .isEqualTo("100% paid");
  }

  @ParameterizedTest
  @CsvSource({"'bearer  ', 200", "'Basic ', 401", "'', 401"})
  void onlyBearerSchemeIsAcceptedIgnoringCase(String scheme, int expectedStatus) {
    assertThat(
            GatewayClient.sendRequest(
                    "GET",
                    client.adminUrl() + "/admin/v1/status",
                    "",
                    "Authorization",
                    scheme + TestConfig.ADMIN_TOKEN)
                .getStatus())
        .isEqualTo(expectedStatus);
  }

  @Test
  void healthChecksAreOnBothListenersAndApiIsOnlyOnAdminListener() {
    for (String url : List.of(client.url(), client.adminUrl())) {
      assertThat(GatewayClient.sendRequest("GET", url + "/healthz", "").getStatus()).isEqualTo(200);
      assertThat(GatewayClient.sendRequest("HEAD", url + "/readyz", "").getStatus()).isEqualTo(200);
    }
    assertThat(new GatewayClient(client.url(), client.url()).get("/events").getStatus())
        .isEqualTo(404);
  }
}
