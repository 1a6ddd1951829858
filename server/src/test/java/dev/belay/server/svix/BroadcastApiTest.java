package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BroadcastApiTest extends SendingApiTestBase {
  private static final String PATH = "/msg/broadcast";

  @Test
  void repeatedRequestReturnsItsTaskAfterARecipientIsDeleted() {
    startServer();
    createTenantWithEndpoint("acme");
    createTenantWithEndpoint("globex");
    String body = "{'eventType':'t','payload':{},'appIds':['acme','globex']}";
    String taskId = getId(sendAndAssertStatus(202, "POST", PATH, body, "Idempotency-Key", "k"));
    awaitAcceptedRequests(2);
    assertThat(sendRequest("DELETE", "/app/globex", "").getStatus()).isEqualTo(204);

    assertThat(getId(sendAndAssertStatus(202, "POST", PATH, body, "Idempotency-Key", "k")))
        .isEqualTo(taskId);
    assertInvalidField("appIds", "POST", PATH, body);
    assertThat(extractField(getJson("/background-task").path("data"), "id"))
        .containsExactly(taskId);
  }
}
