package dev.belay.server.console;

import static dev.belay.server.web.WebApp.CONSOLE;
import static dev.belay.server.web.WebApp.PORTAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.server.BelayServer;
import dev.belay.server.http.Parameters;
import dev.belay.server.web.PageUrls;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FormSubmissionTest extends PortalTestBase {
  private static final String NEW_ENDPOINT_PATH = "/portal/endpoints/new";
  private static final String REPLAY_PATH = "/console/actions/replay";

  private JsonNode listEndpoints() {
    return callSendingApi("GET", "/app/acme/endpoint", "").path("data");
  }

  @Test
  void repeatedReplayStartsOneActionEvenAcrossRestart() {
    createDeadLetters(2);
    CookieHttpClient operator = signInOperator();
    String form = operator.readPreviewFields(REPLAY_PATH) + "&reason=fixed&rate=0.5/min";

    String location = operator.post(REPLAY_PATH, form).getHeader("Location");
    restartServer(TestConfig.createYaml(receiver));
    GatewayClient.Response repeatedResponse =
        new CookieHttpClient(client.adminUrl(), operator.cookie()).post(REPLAY_PATH, form);

    assertThat(repeatedResponse.getHeader("Location"))
        .isEqualTo(location)
        .isEqualTo("/console/actions");
    assertThat(
            client.get("/actions").assertOkAndParseJson().path("data").findValuesAsString("rate"))
        .containsExactly("1/2m");
  }

  @Test
  void concurrentSubmissionsOnTwoNodesCreateOneEndpoint() {
    restartOnPostgres();
    CookieHttpClient firstClient = signInTenant(createTenant("acme", "{}"));
    String form =
        firstClient.readHiddenFields(NEW_ENDPOINT_PATH, NEW_ENDPOINT_PATH)
            + "&url="
            + receiver.getUrl();
    try (var otherNode = new BelayServer(configFile, TestConfig.ENV);
        var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      var secondClient = new CookieHttpClient(otherNode.getUrl(), firstClient.cookie());
      List<CompletableFuture<String>> locations =
          List.of(firstClient, secondClient, firstClient, secondClient).stream()
              .map(tenantClient ->
                  CompletableFuture.supplyAsync(
                      () ->
                          tenantClient.awaitResultLocation(
                              tenantClient.post(NEW_ENDPOINT_PATH, form)),
                      executor))
              .toList();

      assertThat(locations.stream().map(CompletableFuture::join).distinct())
          .singleElement()
          .asString()
          .startsWith("/portal/endpoints/ep_");
    }
    assertThat(listEndpoints()).hasSize(2);
  }

  @Test
  void repeatedRotateTestAndDeleteFormsReturnFirstResult() {
    restartWithLoopbackAllowed();
    TestTenant tenant = createTenant("acme", "{}");
    CookieHttpClient tenantClient = signInTenant(tenant);
    String endpointPath = PageUrls.forEndpoint(tenant.endpointId());
    String secretPath = "/app/acme/endpoint/" + tenant.endpointId() + "/secret";

    for (String action : List.of("/rotate", "/test")) {
      String form = tenantClient.readHiddenFields(endpointPath, endpointPath + action);
      String location = tenantClient.post(endpointPath + action, form).getHeader("Location");
      JsonNode secret = callSendingApi("GET", secretPath, "");
      assertThat(tenantClient.post(endpointPath + action, form).getHeader("Location"))
          .isEqualTo(location);
      assertThat(callSendingApi("GET", secretPath, "")).isEqualTo(secret);
    }
    assertThat(callSendingApi("GET", "/app/acme/msg", "").path("data")).hasSize(2);

    String form = tenantClient.readHiddenFields(endpointPath, endpointPath + "/delete");
    tenantClient.post(endpointPath + "/delete", form);
    assertThat(tenantClient.post(endpointPath + "/delete", form).getHeader("Location"))
        .isEqualTo("/portal/endpoints?done=deleted");
  }

  @Test
  void repeatedPortalLinkRequestShowsSameLink() {
    restartWithLoopbackAllowed();
    createTenant("acme", "{}");
    CookieHttpClient operator = signInOperator();
    String form = "csrf=" + operator.readCsrfToken(CONSOLE);

    String html = operator.post("/console/tenants/acme/link", form).getText();

    assertThat(operator.post("/console/tenants/acme/link", form).getText())
        .isEqualTo(html)
        .contains("#token=portal_");
  }

  @Test
  void rejectedFormCanBeCorrectedButAcceptedFormCannot() {
    restartWithLoopbackAllowed();
    CookieHttpClient tenantClient = signInTenant(createTenant("acme", "{}"));
    String form = tenantClient.readHiddenFields(NEW_ENDPOINT_PATH, NEW_ENDPOINT_PATH) + "&url=";

    assertThat(tenantClient.post(NEW_ENDPOINT_PATH, form + "ftp://127.0.0.1/").getStatus())
        .isEqualTo(400);
    assertThat(tenantClient.post(NEW_ENDPOINT_PATH, form + receiver.getUrl()).getStatus())
        .isEqualTo(303);
    assertThat(tenantClient.post(NEW_ENDPOINT_PATH, form + receiver.getUrl() + "/other").getText())
        .contains("already submitted with other values");
    assertThat(listEndpoints()).hasSize(2);
  }

  @Test
  void formWithManyTypesAndLongDescriptionIsSaved() {
    restartWithLoopbackAllowed();
    CookieHttpClient tenantClient = signInTenant(createTenant("acme", "{}"));
    List<String> types =
        IntStream.range(0, 270).mapToObj(index -> "t".repeat(250) + index).toList();
    types.forEach(type ->
        postSendingApi("/event-type", "{\"name\":\"%s\",\"description\":\"\"}".formatted(type)));
    String endpointId =
        postSendingApi(
                "/app/acme/endpoint",
                "{\"url\":\"%s\",\"filterTypes\":[\"%s\"]}"
                    .formatted(receiver.getUrl(), String.join("\",\"", types)))
            .path("id")
            .asString();
    String editPath = PageUrls.forEndpoint(endpointId) + "/edit";
    String description = "語".repeat(4096);
    String fields =
        "&url=%s&description=%s".formatted(receiver.getUrl(), URLEncoder.encode(description, UTF_8))
            + types.stream().map(type -> "&types=" + type).collect(Collectors.joining());

    // These 48 submissions together exceed the memory budget for forms, so they all succeed only if
    // each releases its reservation.
    for (int i = 0; i < 48; i++) {
      String form = tenantClient.readHiddenFields(editPath, editPath) + fields;
      assertThat(tenantClient.post(editPath, form).getStatus()).isEqualTo(303);
    }

    JsonNode savedEndpoint = callSendingApi("GET", "/app/acme/endpoint/" + endpointId, "");
    assertThat(savedEndpoint.path("description").asString()).isEqualTo(description);
    assertThat(savedEndpoint.path("filterTypes")).hasSize(270);
  }

  @Test
  void tooManyFieldsAndInvalidEscapeHaveSpecificErrorMessages() {
    CookieHttpClient operator = signInOperator();

    assertThat(
            operator
                .postWithCsrfToken(CONSOLE, REPLAY_PATH, "a=1&".repeat(Parameters.MAX_COUNT))
                .getText())
        .contains("limit of 2,000 fields");
    assertThat(operator.postWithCsrfToken(CONSOLE, REPLAY_PATH, "reason=%zz").getText())
        .contains("invalid percent escape");
  }

  @Test
  void formPostedAfterSignOutIsReportedAsNotSubmitted() {
    restartWithLoopbackAllowed();
    CookieHttpClient tenantClient = signInTenant(createTenant("acme", "{}"));
    String tenantForm =
        tenantClient.readHiddenFields(NEW_ENDPOINT_PATH, NEW_ENDPOINT_PATH)
            + "&url="
            + receiver.getUrl();
    tenantClient.postWithCsrfToken(PORTAL, "/portal/sign-out", "");
    CookieHttpClient operator = signInOperator();
    String operatorForm = "csrf=" + operator.readCsrfToken(CONSOLE);
    operator.post("/console/sign-out", operatorForm);

    assertThat(tenantClient.post(NEW_ENDPOINT_PATH, tenantForm).getText())
        .contains("form was not submitted");
    assertThat(listEndpoints()).hasSize(1);
    GatewayClient.Response response =
        operator.post(
            "/console/destinations/shop/pause",
            operatorForm,
            "Referer",
            client.adminUrl() + "/console/destinations/shop");
    assertThat(response.getStatus()).isEqualTo(401);
    assertThat(response.getText())
        .contains("form was not submitted", "name=\"next\" value=\"/console/destinations/shop\"");
    assertThat(operator.post("/console/sign-out", operatorForm).getHeader("Location"))
        .isEqualTo(CONSOLE.getSignInPath());
  }
}
