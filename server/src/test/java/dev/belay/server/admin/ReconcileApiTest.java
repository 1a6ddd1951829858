package dev.belay.server.admin;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.ReconcileTestBase;
import dev.belay.testing.provider.Fault;
import dev.belay.testing.provider.ProviderVariant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReconcileApiTest extends ReconcileTestBase {
  private static final String PATH = "/sources/billing/reconcile";

  @Test
  void invalidRequestStartsNoActionAndEmptyBodyIsValid() {
    startReconciledSource(ProviderVariant.STRIPE);

    assertError(client.post(PATH, "{\"since\":\"someday\"}"), 400, "since is \"someday\"");
    assertError(client.post(PATH, "{\"since\":\"\"}"), 400, "since is empty");
    assertError(client.post(PATH, "{\"since\":\"2999-01-01\"}"), 400, "in the future");
    assertError(client.post(PATH, "{\"dryrun\":true}"), 400, "dry_run");
    assertError(client.post(PATH, "{\"dry_run\":\"maybe\"}"), 400, "true or false");
    assertError(client.post(PATH, "[]"), 400, "JSON object");
    assertError(client.post(PATH + "?dry_run=true", ""), 400, "no query string");
    assertError(client.post("/sources/stripe/reconcile", ""), 400, "no reconcile setting");
    assertError(client.post("/sources/absent/reconcile", ""), 404, "no source \"absent\"");
    assertThat(client.get("/actions").assertOkAndParseJson().path("data")).isEmpty();

    JsonNode action = client.post(PATH, "").assertOkAndParseJson();
    assertThat(action.path("kind").asString()).isEqualTo("reconcile");
    assertThat(action.at("/reconciliation/dry_run").asBoolean()).isFalse();
  }

  @Test
  void secondActionConflictsWithRunningOne() {
    startReconciledSource(ProviderVariant.STRIPE);
    providerApi.injectFault(Fault.STALL, 0, 1);
    var firstResponse =
        CompletableFuture.supplyAsync(() -> client.post(PATH, "{\"since\":\"1d\"}"));
    waitUntilAsserted(() -> assertThat(providerApi.getStalledRequestCount()).isEqualTo(1));

    assertError(client.post(PATH, ""), 409, "Action 1 is still reconciling billing");

    providerApi.releaseStalledRequests();
    assertThat(firstResponse.join().assertOkAndParseJson().path("id").asString()).isEqualTo("1");
  }

  private static void assertError(
      GatewayClient.Response response, int expectedStatus, String expectedText) {
    assertThat(response.getStatus()).as(response.getText()).isEqualTo(expectedStatus);
    assertThat(response.parseJson().path("message").asString()).contains(expectedText);
  }
}
