package dev.belay.server.portal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.server.console.CookieHttpClient;
import dev.belay.server.console.HtmlForm;
import dev.belay.server.console.PortalTestBase;
import java.util.List;
import org.junit.jupiter.api.Test;

class PortalCatalogTest extends PortalTestBase {
  private static final String CATALOG_PATH = "/portal/event-types";

  @Test
  void catalogDescribesVisibleTypes() {
    restartWithLoopbackAllowed();
    createInvoiceTypes();
    postSendingApi("/event-type", "{\"name\":\"gone\",\"description\":\"\",\"archived\":true}");
    CookieHttpClient tenantClient = signInTenant(createTenant("acme", "{\"readOnly\":true}"));

    assertThat(HtmlForm.extractText(tenantClient.readPage(CATALOG_PATH)))
        .containsSubsequence("Billing", "invoice.paid", "was <paid>", "invoice.sent", "Deprecated")
        .doesNotContain("gone");
    String html = tenantClient.readPage(CATALOG_PATH + "/invoice.paid");
    assertThat(html).doesNotContain("<paid>");
    assertThat(HtmlForm.extractText(html))
        .contains("idstringRequired The invoice’s ID", "lines[].amountinteger", "\"total\": 42.5");
    assertThat(tenantClient.readPage(CATALOG_PATH + "/invoice.sent")).contains("is deprecated");
    assertThat(tenantClient.get(CATALOG_PATH + "/gone").getStatus()).isEqualTo(404);
  }

  @Test
  void flaggedTypeIsVisibleOnlyWithOneOfItsFlags() {
    restartWithLoopbackAllowed();
    postSendingApi(
        "/event-type",
        "{\"name\":\"preview.type\",\"description\":\"\",\"featureFlags\":[\"alpha\",\"beta\"]}");
    CookieHttpClient flaggedClient =
        signInTenant(createTenant("acme", "{\"featureFlags\":[\"beta\"]}"));
    CookieHttpClient otherClient =
        signInTenant(createTenant("globex", "{\"featureFlags\":[\"bet\"]}"));

    for (String path : List.of(CATALOG_PATH, "/portal/endpoints/new")) {
      assertThat(flaggedClient.readPage(path)).contains("preview.type");
      assertThat(otherClient.readPage(path)).doesNotContain("preview.type");
    }
    assertThat(flaggedClient.get(CATALOG_PATH + "/preview.type").getStatus()).isEqualTo(200);
    assertThat(otherClient.get(CATALOG_PATH + "/preview.type").getStatus()).isEqualTo(404);
  }
}
