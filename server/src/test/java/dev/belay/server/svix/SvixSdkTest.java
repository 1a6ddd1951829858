package dev.belay.server.svix;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.standardwebhooks.Webhook;
import com.svix.Svix;
import com.svix.SvixOptions;
import com.svix.api.ApplicationListOptions;
import com.svix.api.Health;
import com.svix.exceptions.ApiException;
import com.svix.models.AppPortalAccessIn;
import com.svix.models.AppPortalAccessOut;
import com.svix.models.AppUsageStatsIn;
import com.svix.models.ApplicationIn;
import com.svix.models.ApplicationOut;
import com.svix.models.ApplicationPatch;
import com.svix.models.BackgroundTaskType;
import com.svix.models.EmptyResponse;
import com.svix.models.EndpointHeadersIn;
import com.svix.models.EndpointHeadersOut;
import com.svix.models.EndpointHeadersPatchIn;
import com.svix.models.EndpointIn;
import com.svix.models.EndpointMessageOut;
import com.svix.models.EndpointPatch;
import com.svix.models.EndpointSecretRotateIn;
import com.svix.models.EndpointUpdate;
import com.svix.models.EventExampleIn;
import com.svix.models.EventTypeIn;
import com.svix.models.EventTypeOut;
import com.svix.models.EventTypePatch;
import com.svix.models.EventTypeUpdate;
import com.svix.models.ListResponseApplicationOut;
import com.svix.models.MessageAttemptOut;
import com.svix.models.MessageAttemptTriggerType;
import com.svix.models.MessageEndpointOut;
import com.svix.models.MessageIn;
import com.svix.models.MessageOut;
import com.svix.models.MessageStatus;
import com.svix.models.RecoverIn;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Tests the API through Svix's Java SDK, with only the server URL changed. This SDK version cannot
 * send a POST without a body, so resend and logout are called directly.
 */
class SvixSdkTest extends SendingApiTestBase {
  private static final String RESEND_PATH = "/app/acme/msg/e1/endpoint/main/resend";

  private Svix svix;

  @BeforeEach
  void startServerAndClient() {
    startServer("retry: [50ms]");
    svix = createSdkClient(TestConfig.ADMIN_TOKEN);
  }

  @Test
  void managesApplicationsAndEventTypes() throws Exception {
    var apps = svix.getApplication();
    var acme = new ApplicationIn().name("Zoë 🎈").uid("acme").putMetadataItem("plan", "gold");
    String id = apps.create(acme).getId();
    assertThat(id).matches("app_[0-9A-Za-z]{27}");
    assertThat(apps.getOrCreate(acme).getId()).isEqualTo(id);
    assertRejected(409, () -> apps.create(acme));
    assertThat(apps.patch("acme", new ApplicationPatch().throttleRate(5L)))
        .extracting(
            ApplicationOut::getName, ApplicationOut::getRateLimit, ApplicationOut::getMetadata)
        .containsExactly("Zoë 🎈", 5L, Map.of("plan", "gold"));
    assertThat(apps.update(id, new ApplicationIn().name("Acme").uid("acme")).getMetadata())
        .isEmpty();
    apps.update("second", new ApplicationIn().name("Second"));
    var listOptions = new ApplicationListOptions();
    listOptions.setLimit(1L);
    var firstPage = apps.list(listOptions);
    listOptions.setIterator(firstPage.getIterator());
    assertThat(List.of(firstPage, apps.list(listOptions)))
        .extracting(page -> page.getData().getFirst().getUid(), ListResponseApplicationOut::getDone)
        .containsExactly(tuple("acme", false), tuple("second", true));
    apps.delete("acme");
    assertRejected(404, () -> apps.get(id));

    var types = svix.getEventType();
    types.create(new EventTypeIn().name("a.b").description("first"));
    assertRejected(409, () -> types.create(new EventTypeIn().name("a.b").description("again")));
    types.update("c", new EventTypeUpdate().description("put"));
    assertThat(types.patch("c", new EventTypePatch().deprecated(true)).getDescription())
        .isEqualTo("put");
    types.delete("a.b");
    assertThat(types.get("a.b").getArchived()).isTrue();
    assertThat(types.list().getData())
        .extracting(EventTypeOut::getName, EventTypeOut::getDeprecated)
        .containsExactly(tuple("c", true));
    assertThat(types.create(new EventTypeIn().name("a.b").description("back")).getArchived())
        .isFalse();
    new Health(svix.getHttpClient()).get();
    assertThatThrownBy(() -> svix.getStatistics().aggregateAppStats(new AppUsageStatsIn()))
        .isInstanceOfSatisfying(
            ApiException.class,
            exception -> assertThat(exception.getResponseBody()).contains("not supported"));
  }

  @Test
  void managesEndpointsAndSignsWithBothKeysWhileRotating() throws Exception {
    var endpoints = svix.getEndpoint();
    svix.getApplication().create(new ApplicationIn().name("Acme").uid("acme"));
    var endpointIn =
        new EndpointIn()
            .url(URI.create(receiver.getUrl()))
            .uid("main")
            .addFilterTypesItem("t")
            .putHeadersItem("X-Old", "1");
    assertRejected(422, () -> endpoints.create("acme", endpointIn));
    svix.getEventType()
        .create(
            new EventTypeIn()
                .name("t")
                .description("d")
                .schemas(Map.of("1", Map.of("examples", List.of(Map.of("n", 1))))));
    String id = endpoints.create("acme", endpointIn).getId();
    assertThat(endpoints.patch("acme", id, new EndpointPatch().description("d")).getFilterTypes())
        .containsExactly("t");
    assertThat(
            endpoints
                .update("acme", "main", new EndpointUpdate().url(endpointIn.getUrl()))
                .getFilterTypes())
        .isNullOrEmpty();
    assertThat(endpoints.list("acme").getData()).containsExactly(endpoints.get("acme", "main"));

    endpoints.updateHeaders(
        "acme",
        id,
        new EndpointHeadersIn()
            .headers(Map.of("Authorization", "Bearer secret-token", "X-Gone", "1")));
    endpoints.patchHeaders(
        "acme",
        id,
        new EndpointHeadersPatchIn()
            .headers(Map.of("X-New", "2"))
            .deleteHeaders(List.of("x-gone")));
    assertThat(endpoints.getHeaders("acme", id))
        .extracting(EndpointHeadersOut::getHeaders, EndpointHeadersOut::getSensitive)
        .containsExactly(Map.of("X-New", "2"), Set.of("Authorization"));

    String oldSecret = endpoints.getSecret("acme", id).getKey();
    endpoints.rotateSecret("acme", id, new EndpointSecretRotateIn());
    String currentSecret = endpoints.getSecret("acme", id).getKey();
    MessageOut example = endpoints.sendExample("acme", id, new EventExampleIn().eventType("t"));
    RecordingHttpServer.RecordedRequest receivedRequest = awaitAcceptedRequests(1).getFirst();
    assertThat(
            List.of(
                receivedRequest.getText(),
                receivedRequest.getHeader("webhook-id"),
                receivedRequest.getHeader("Authorization")))
        .containsExactly("{\"n\":1}", example.getId(), "Bearer secret-token");
    assertThat(currentSecret).isNotEqualTo(oldSecret);
    verifySignature(oldSecret, receivedRequest);
    verifySignature(currentSecret, receivedRequest);

    endpoints.rotateSecret("acme", id, new EndpointSecretRotateIn().gracePeriodSeconds(0));
    publishMessage("acme", "{}");
    assertThat(awaitAcceptedRequests(2).get(1).getHeader("webhook-signature")).doesNotContain(" ");
    endpoints.delete("acme", id);
    assertRejected(404, () -> endpoints.get("acme", id));
  }

  @Test
  void tracksMessageThroughFailureResendRecoveryAndErasure() throws Exception {
    String endpointId = createTenantWithEndpoint("acme");
    var attempts = svix.getMessageAttempt();
    receiver.respondWith(500, "broken");
    String payload = "{\"amount\": 1.10, \"name\": \"Zoë 🎈\"}";
    MessageOut message =
        svix.getMessage()
            .create(
                "acme",
                new MessageIn()
                    .eventType("t")
                    .eventId("e1")
                    .payload(payload)
                    .transformationsParams(new HashMap<>(Map.of("orderingKey", "k"))));
    createConditionFactory()
        .until(() -> svix.getEndpoint().getStats("acme", "main").getFail() == 1);
    assertThat(receiver.getRequests())
        .extracting(RecordingHttpServer.RecordedRequest::getText)
        .containsExactly(payload, payload);
    assertThat(attempts.listAttemptedMessages("acme", "main").getData())
        .extracting(EndpointMessageOut::getId, EndpointMessageOut::getStatus)
        .containsExactly(tuple(message.getId(), MessageStatus.FAIL));
    assertThat(client.get("/events?key=k").assertOkAndParseJson().path("data")).hasSize(1);

    receiver.respondWith(200, "thanks");
    assertThat(
            svix.getEndpoint()
                .recover("acme", "main", new RecoverIn().since(message.getTimestamp()))
                .getTask())
        .isEqualTo(BackgroundTaskType.ENDPOINT_RECOVER);
    awaitListOfSize("/app/acme/attempt/msg/e1", 3);
    assertThat(EmptyResponse.fromJson(sendAndAssertStatus(202, "POST", RESEND_PATH, "").toString()))
        .isNotNull();
    awaitListOfSize("/app/acme/attempt/msg/e1", 4);
    List<MessageAttemptOut> allAttempts = attempts.listByMsg("acme", message.getId()).getData();
    assertThat(allAttempts)
        .extracting(
            MessageAttemptOut::getResponse,
            MessageAttemptOut::getStatus,
            MessageAttemptOut::getTriggerType)
        .containsExactly(
            tuple("thanks", MessageStatus.SUCCESS, MessageAttemptTriggerType.MANUAL),
                tuple("thanks", MessageStatus.SUCCESS, MessageAttemptTriggerType.MANUAL),
            tuple("broken", MessageStatus.FAIL, MessageAttemptTriggerType.SCHEDULED),
                tuple("broken", MessageStatus.FAIL, MessageAttemptTriggerType.SCHEDULED));
    assertThat(attempts.listByEndpoint("acme", endpointId).getData()).isEqualTo(allAttempts);
    for (String listPath : List.of("msg/e1", "endpoint/main")) {
      assertThat(
              extractField(
                  getJson(
                          "/app/acme/attempt/"
                              + listPath
                              + "?status_code_class=500&status=2&iterator="
                              + allAttempts.get(2).getId())
                      .path("data"),
                  "id"))
          .containsExactly(allAttempts.get(3).getId());
    }
    assertThat(attempts.listAttemptedDestinations("acme", "e1").getData())
        .extracting(MessageEndpointOut::getId, MessageEndpointOut::getStatus)
        .containsExactly(tuple(endpointId, MessageStatus.SUCCESS));
    assertThat(svix.getMessage().list("acme").getData())
        .extracting(MessageOut::getEventId)
        .containsExactly("e1");

    attempts.expungeContent("acme", "e1", allAttempts.getFirst().getId());
    assertThat(attempts.get("acme", "e1", allAttempts.getFirst().getId()).getResponse())
        .isEqualTo("EXPUNGED");
    svix.getMessage().expungeContent("acme", "e1");
    assertThat(svix.getMessage().get("acme", "e1").getPayload()).isEqualTo(Map.of("expired", true));
    sendAndAssertStatus(409, "POST", RESEND_PATH, "");
  }

  @Test
  void portalTokenOpensItsTenantAndIsRevokedByLogout() throws Exception {
    AppPortalAccessOut access =
        svix.getAuthentication()
            .appPortalAccess(
                "acme",
                new AppPortalAccessIn().application(new ApplicationIn().name("Acme").uid("acme")));
    assertThat(access.getUrl().toString())
        .startsWith("http://127.0.0.1:")
        .endsWith("/portal#token=" + access.getToken());
    Svix portalClient = createSdkClient(access.getToken());
    assertThat(portalClient.getApplication().get("acme").getName()).isEqualTo("Acme");
    assertRejected(403, () -> portalClient.getApplication().list());
    assertThat(
            Stream.generate(() ->
                    sendRequestWithToken(access.getToken(), "POST", "/auth/logout", "").getStatus())
                .limit(2))
        .containsExactly(204, 401);
  }

  private Svix createSdkClient(String token) {
    var options = new SvixOptions();
    options.setServerUrl(client.adminUrl());
    return new Svix(token, options);
  }

  static void verifySignature(String secret, RecordingHttpServer.RecordedRequest receivedRequest)
      throws Exception {
    new Webhook(secret)
        .verify(
            receivedRequest.getText(),
            HttpHeaders.of(receivedRequest.headers(), (_, _) -> true).map());
  }

  private static void assertRejected(int expectedStatus, ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            ApiException.class,
            exception ->
                assertThat(exception.getCode())
                    .as(exception.getResponseBody())
                    .isEqualTo(expectedStatus));
  }
}
