package dev.belay.server.svix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.server.http.Route;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Iterates over the server's routes, so that every new route is tested. */
class RouteAuthorizationTest extends SendingApiTestBase {
  @Test
  void idOfAnotherTenantIsNotFoundOnAnyRouteForAnyToken() {
    startServer();
    sendAndAssertStatus(201, "POST", "/event-type", "{'name':'t','description':''}");
    Map<String, String> ownIds = createPathParameters("mine");
    Map<String, String> otherTenantIds = createPathParameters("theirs");
    JsonNode originalEndpoints = getJson("/app/theirs/endpoint");
    String body =
        "{'url':'%s','headers':{},'name':'n','eventType':'t','since':'2020-01-01T00:00:00Z'}"
            .formatted(receiver.getUrl());
    String pollingToken =
        getJson("/auth/app/mine/poller/" + ownIds.get(":poller") + "/token")
            .path("token")
            .asString();
    List<String> tenantTokens =
        List.of(createPortalToken("mine", "{}"), createIntegrationKey("mine"), pollingToken);
    int requestCount = 0;
    for (Route<?> route : listSendingRoutes()) {
      String method = route.getMethod().name();
      String requestBody = method.startsWith("P") ? body : "";
      for (String foreignParameter :
          List.of(":app", ":ep", ":msg", ":attempt", ":integ", ":task")) {
        String path =
            formatPath(route, name -> name.equals(foreignParameter) ? otherTenantIds : ownIds);
        if (!route.getPath().matches(".*/" + foreignParameter + "(/.*)?")) {
          continue;
        }
        // The operator may address every tenant and every task.
        if (!foreignParameter.matches(":app|:task")) {
          assertThat(sendAndAssertStatus(404, method, path, requestBody).path("code").asString())
              .as(path)
              .isEqualTo("not_found");
          requestCount++;
        }
        for (String token : tenantTokens) {
          GatewayClient.Response response = sendPublicRequest(token, method, path, requestBody);
          // A token that may not use the route for its own tenant's ids learns nothing from a 403.
          if (response.getStatus() != 404) {
            assertThat(foreignParameter).as("%s %s", method, path).isNotEqualTo(":app");
            assertThat(
                    List.of(
                        response,
                        sendPublicRequest(
                            token, method, formatPath(route, _ -> ownIds), requestBody)))
                .as("%s %s", method, path)
                .extracting(GatewayClient.Response::getStatus)
                .containsOnly(403);
          }
        }
      }
    }
    assertThat(requestCount).isGreaterThanOrEqualTo(57);
    sendAndAssertStatus(
        404,
        "GET",
        "/app/mine/attempt/msg/" + ownIds.get(":msg") + "?endpoint_id=" + otherTenantIds.get(":ep"),
        "");
    assertThat(getJson("/app/theirs/endpoint")).isEqualTo(originalEndpoints);
    assertThat(extractField(getJson("/app/mine/msg").path("data"), "id"))
        .containsExactly(ownIds.get(":msg"));
  }

  @Test
  void storedIdempotentResponseIsNotSharedWhenUidIsReassigned() {
    startServer();
    String body = "{'application':{'name':'N','uid':'acme'}}";
    Supplier<JsonNode> linkRequest =
        () ->
            sendAndAssertStatus(
                200, "POST", "/auth/app-portal-access/acme", body, "idempotency-key", "k");
    JsonNode firstLink = linkRequest.get();
    assertThat(linkRequest.get()).isEqualTo(firstLink);
    sendAndAssertStatus(200, "PATCH", "/app/acme", "{'uid':'former'}");
    assertThat(linkRequest.get()).isNotEqualTo(firstLink);
  }

  @Test
  void everyRouteIsInOpenApiDocument() throws IOException {
    startServer();
    try (InputStream file = SendingApi.class.getResourceAsStream("openapi.json")) {
      assertThat(
              JsonMapper.shared()
                  .readTree(file)
                  .path("paths")
                  .propertyStream()
                  .flatMap(path ->
                      path.getValue().propertyNames().stream()
                          .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey())))
          .containsExactlyInAnyOrderElementsOf(
              listSendingRoutes().stream()
                  .map(route -> route.toString().replaceAll(":(\\w+)", "{$1}"))
                  .toList());
    }
  }

  private List<Route<?>> listSendingRoutes() {
    return server.listRoutes().stream()
        .filter(route -> route.getPath().startsWith(SendingApi.BASE_PATH))
        .collect(
            Collectors.toMap(
                Route::toString,
                route -> route,
                (first, _) -> first,
                LinkedHashMap<String, Route<?>>::new))
        .values()
        .stream()
        .toList();
  }

  private static String formatPath(
      Route<?> route, Function<String, Map<String, String>> idsByParameter) {
    boolean isPolling = route.getPath().contains("/poll");
    return Stream.of(route.getPath().substring(SendingApi.BASE_PATH.length() + 1).split("/"))
        .map(segment ->
            idsByParameter
                .apply(segment)
                .getOrDefault(
                    isPolling && segment.equals(":ep") ? ":poller" : segment,
                    segment.replace(":", "")))
        .collect(Collectors.joining("/", "/", ""));
  }

  private Map<String, String> createPathParameters(String tenant) {
    String endpointId = createTenantWithEndpoint(tenant);
    String messageId = publishMessage(tenant, "{}");
    String attemptId =
        getId(awaitListOfSize("/app/" + tenant + "/attempt/msg/" + messageId, 1).get(0));
    String path = "/app/" + tenant;
    return Map.of(
        ":app",
        tenant,
        ":ep",
        endpointId,
        ":msg",
        messageId,
        ":attempt",
        attemptId,
        ":integ",
        getId(sendAndAssertStatus(201, "POST", path + "/integration", "{'name':'n'}")),
        ":task",
        getId(
            sendAndAssertStatus(
                202, "POST", path + "/endpoint/main/recover", "{'since':'2020-01-01T00:00:00Z'}")),
        ":poller",
        getId(sendAndAssertStatus(201, "POST", path + "/endpoint", "{'type':'polling'}")));
  }
}
