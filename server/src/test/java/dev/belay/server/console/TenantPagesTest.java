package dev.belay.server.console;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TenantPagesTest extends PortalTestBase {

  @Test
  void exactUidOpensTenantUnlessOthersMatch() {
    postSendingApi("/app", "{\"name\":\"Initech\",\"uid\":\"acme\"}");
    String id =
        postSendingApi("/app", "{\"name\":\"Acme Europe\",\"uid\":\"org-7\"}")
            .path("id")
            .asString();
    CookieHttpClient operator = signInOperator();

    for (String text : new String[] {"+org-7+", id}) {
      assertThat(operator.get("/console/tenants?q=" + text).getHeader("Location"))
          .isEqualTo("/console/tenants/" + id);
    }
    assertThat(operator.readPage("/console/tenants?q=acme"))
        .containsSubsequence("Initech", "Acme Europe")
        .containsOnlyOnce("Initech");
    assertThat(operator.readPage("/console/tenants?q=EUROPE"))
        .contains("Acme Europe", "No endpoints")
        .doesNotContain("Initech");
    assertThat(operator.readPage("/console/tenants?q=nobody")).contains("No tenant matches");
    assertThat(operator.get("/console/tenants?cursor=x").getStatus()).isBetween(400, 422);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void failingEndpointShowsItsLastErrorUntilItRecovers(boolean onPostgres) {
    if (onPostgres) {
      restartOnPostgres();
    } else {
      restartWithLoopbackAllowed();
    }
    createTenant("globex", "{}");
    client.awaitDeliveries("delivered", 1);
    receiver.respondWith(503, "<b>out of order</b>");
    TestTenant tenant = createTenant("acme", "{}");
    CookieHttpClient operator = signInOperator();

    String html =
        createConditionFactory()
            .until(
                () -> operator.readPage("/console/tenants/acme"),
                page -> page.contains("Failing since"));
    assertThat(html)
        .contains("the receiver returned HTTP 503", "&lt;b&gt;out of order")
        .doesNotContain("Enabled");
    assertThat(operator.readPage("/console/tenants"))
        .contains("Failing", "1 of 1 endpoint", "Healthy");
    assertThat(operator.readPage("/console/tenants?unhealthy=true"))
        .contains("acme Ltd")
        .doesNotContain("globex Ltd");
    assertThat(signInTenant(tenant).readPage("/portal/endpoints"))
        .contains("Failing since")
        .doesNotContain("Enabled", "out of order");

    receiver.respondWith(200, "");
    postSendingApi("/app/acme/msg", "{\"eventType\":\"acme.paid\",\"payload\":{}}");
    createConditionFactory()
        .untilAsserted(() ->
            assertThat(operator.readPage("/console/tenants/acme"))
                .contains("Enabled")
                .doesNotContain("Failing"));
    assertThat(operator.readPage("/console/tenants?unhealthy=true"))
        .contains("No tenant is unhealthy");
  }
}
