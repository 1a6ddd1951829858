package dev.belay.azure;

import static dev.belay.azure.HmacRequestFactory.formatEventBody;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.azure.functions.HttpResponseMessage;
import dev.belay.model.EventId;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.TestPostgres;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IngressFunctionsTest {
  private AzureFixture azure;
  private IngressFunctions functions;

  @BeforeEach
  void setUp() throws IOException {
    azure = new AzureFixture(true);
    functions = new IngressFunctions(azure.ingressApp);
  }

  @AfterEach
  void tearDown() throws IOException {
    azure.close();
  }

  @Test
  void duplicateEventIsRelayedOnce() {
    String body = formatEventBody("1", "Zoë 🎈");

    HttpResponseMessage firstResponse = functions.receive(HmacRequestFactory.createRequest(body));
    HttpResponseMessage duplicateResponse =
        functions.receive(HmacRequestFactory.createRequest(body));

    assertThat(firstResponse.getHeader("Content-Type")).isEqualTo("application/json");
    assertThat(FakeHostResponse.getBodyText(duplicateResponse))
        .isEqualTo(FakeHostResponse.getBodyText(firstResponse).replace("false", "true"));
    assertThat(azure.awaitEnqueuedMessages(1).getFirst().getBodyText()).isEqualTo(body);
  }

  @Test
  void sweepRelaysEventsPendingAfterBrokerOutage() {
    azure.bus.startOutage();
    EventId id = azure.postEvent(formatEventBody("1", "a"));
    assertThat(azure.getDelivery(id).state()).isEqualTo(DeliveryState.PENDING);
    azure.bus.endOutage();

    waitUntilAsserted(() -> {
      functions.sweep("{}");
      assertThat(azure.bus.getAcceptedMessages()).hasSize(1);
    });
  }

  @Test
  void bytesRoutePreservesBodyAndContentType() {
    byte[] body = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF, '{', (byte) 0xEB, '}'};
    Map<String, String> headers = HmacRequestFactory.createSignedHeaders(body);
    headers.put("belay-content-type", headers.put("content-type", "application/octet-stream"));

    EventId id =
        AzureFixture.parseEventId(
            functions.receiveBytes(FakeHostRequest.createPost("/bytes/carrier", headers, body)));

    assertThat(azure.getOperations().findBody(id).orElseThrow()).isEqualTo(body);
    assertThat(
            azure
                .getOperations()
                .findEventDetails(id)
                .orElseThrow()
                .headers()
                .getAll("content-type"))
        .containsExactly("application/json");
  }

  @Test
  void alteredOrInvalidRequestIsRejectedAndNotStored() {
    byte[] latin1Body = "{\"name\":\"Zoë\"}".getBytes(ISO_8859_1);

    assertThat(
            postAndGetStatus(
                "/in/listed",
                HmacRequestFactory.createSignedHeaders(latin1Body),
                new String(latin1Body, UTF_8)))
        .isEqualTo(415);
    assertThat(postAndGetStatus("/in/listed", Map.of("transfer-encoding", "chunked"), null))
        .isEqualTo(411);
    assertThat(postAndGetStatus("/in/listed?a=b|c", Map.of(), null)).isEqualTo(400);
    assertThat(postAndGetStatus("/in/carrier", Map.of("x-signature", "00"), "{}")).isEqualTo(401);
    assertThat(postAndGetStatus("/in/unknown", Map.of(), "{}")).isEqualTo(404);
    assertThat(azure.getOperations().searchEvents(SearchFilter.ANY, PageRequest.first(10)).data())
        .isEmpty();
  }

  @Test
  void clientAddressIsLastUntrustedForwardedHop() {
    assertThat(
            postAndGetStatus(
                "/in/listed", Map.of("x-forwarded-for", "198.51.100.7, 192.0.2.1:4711"), "{}"))
        .isEqualTo(200);
    assertThat(
            postAndGetStatus(
                "/in/listed", Map.of("x-forwarded-for", "198.51.100.7, 203.0.113.9:4711"), "{}"))
        .isEqualTo(403);
  }

  @Test
  void failedStartupReturns503AndIsRetried() {
    String databaseUrl =
        azure.ingressSettings.put(
            "BELAY_DATABASE", TestPostgres.formatUrl(azure.database) + "_missing");
    HttpResponseMessage rejectedResponse =
        functions.receive(HmacRequestFactory.createRequest(formatEventBody("1", "a")));
    azure.ingressSettings.put("BELAY_DATABASE", databaseUrl);

    assertThat(rejectedResponse.getStatusCode()).isEqualTo(503);
    assertThat(rejectedResponse.getHeader("Retry-After")).isNotNull();
    assertThat(
            functions
                .receive(HmacRequestFactory.createRequest(formatEventBody("1", "a")))
                .getStatusCode())
        .isEqualTo(200);
  }

  @Test
  void unresolvedKeyVaultReferenceIsNotUsedAsSecret() {
    azure.ingressSettings.put(
        "CARRIER_SECRET", "@Microsoft.KeyVault(SecretUri=https://vault.test/secrets/carrier)");

    assertThatThrownBy(azure.ingressApp::getHostedBelay)
        .hasMessageContaining("could not read CARRIER_SECRET");
    assertThat(postAndGetStatus("/in/carrier", Map.of(), "{}")).isEqualTo(503);
  }

  private int postAndGetStatus(String path, Map<String, String> headers, String body) {
    return functions.receive(FakeHostRequest.createPost(path, headers, body)).getStatusCode();
  }
}
