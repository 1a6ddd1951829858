package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalMessage;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.TenantMessage;
import dev.belay.sending.PortalReader;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests which data a portal token can read, and the attempt history. */
class PortalReaderTest extends TenantEndpointTestBase {
  @Test
  void readOnlyAccessMasksTokensInEndpointUrl() {
    startWithEndpoint(Map.of());
    String url = "https://hooks.example.com/in/path-secret?token=query-secret";
    endpoints.updateEndpoint("main", settings -> settings.withUrl(url));
    responseBody = "Handled POST /in/path-secret?token=query-secret";
    String id = publishMessage("m", null);
    awaitStatus(id, MessageStatus.SUCCESS);
    PortalReader reader = createReader(PortalPermission.VIEW);

    assertThat(
            List.of(
                reader.getEndpoint("main"),
                reader.listEndpoints(FIRST_PAGE),
                reader.listAttempts(id, FIRST_PAGE)))
        .allSatisfy(result ->
            assertThat(result.toString())
                .contains("https://hooks.example.com/in/")
                .doesNotContain("secret"));
    assertThat(createReader(PortalPermission.MANAGE_ENDPOINT).getEndpoint("main").settings().url())
        .isEqualTo(url);
  }

  @Test
  void readOnlyAccessHidesResponseStoredWithoutRedaction() throws SQLException {
    startWithEndpoint(Map.of());
    responseBody = "Handled POST /in?token=query-secret";
    String id = publishMessage("m", null);
    awaitStatus(id, MessageStatus.SUCCESS);
    clearAttemptUrls();
    assertThat(createReader(PortalPermission.VIEW).listAttempts(id, FIRST_PAGE).data())
        .extracting(EndpointAttempt::response)
        .containsExactly("");
    clock.advance(Duration.ofSeconds(1));
    endpoints.updateEndpoint("main", settings -> settings.withUrl(ENDPOINT_URL + "/new"));

    assertThat(createReader(PortalPermission.VIEW).listAttempts(id, FIRST_PAGE).data())
        .extracting(EndpointAttempt::response)
        .containsExactly("");
    assertThat(createReader(PortalPermission.MANAGE_ENDPOINT).listAttempts(id, FIRST_PAGE).data())
        .extracting(EndpointAttempt::response)
        .containsExactly(responseBody);
  }

  @Test
  void featureFlaggedMessageIsHiddenUntilItIsSent() {
    startWithEndpoint(Map.of());
    sending
        .getEventTypeService()
        .createEventType("t", new EventTypeSettings("", null, false, false, null, List.of("beta")));
    endpoints.updateEndpoint("main", settings -> settings.withChannels(List.of("other")));
    String unsubscribedId = publishMessage("unsubscribed", null);
    String unflaggedId = sending.publishAndCommit("acme", NewMessage.json("public", "{}")).id();
    endpoints.updateEndpoint(
        "main", settings -> settings.withChannels(List.of()).withDisabled(true));
    String missedId = publishMessage("missed", null);
    PortalReader reader = createReader(PortalPermission.VIEW);

    assertThat(reader.listMessages(FIRST_PAGE).data())
        .extracting(TenantMessage::id)
        .containsExactly(missedId, unflaggedId);
    assertThatThrownBy(() -> reader.getMessage(unsubscribedId))
        .hasMessageStartingWith("There is no message");
    assertThat(reader.getMessage(missedId).payload()).isEmpty();

    setEndpointDisabled(false);
    messages.resendMessage(missedId, "main");
    awaitStatus(missedId, MessageStatus.SUCCESS);
    assertThat(reader.getMessage(missedId).payload()).asString(UTF_8).isEqualTo("[\"missed\"]");
  }

  @Test
  void searchAndHealthExamineBoundedNumberOfMessages() {
    startWithEndpoint(Map.of("retry", List.of("1h")));
    statusByPayload = _ -> 500;
    String retryingId = publishMessage("m", null);
    awaitStatus(retryingId, MessageStatus.SENDING);
    String endpointId =
        endpoints.updateEndpoint("main", settings -> settings.withChannels(List.of("other"))).id();
    PortalReader reader = createReader(PortalPermission.VIEW);
    assertThat(reader.getEndpointHealth("main").recentStats().sendingCount()).isEqualTo(1);
    assertThat(
            IntStream.range(0, PortalReader.SCAN_LIMIT)
                .boxed()
                .gather(Gatherers.mapConcurrent(200, _ -> publishMessage("unsubscribed", null))))
        .hasSize(PortalReader.SCAN_LIMIT);

    Page<PortalMessage> firstPage = reader.searchMessages(null, MessageStatus.SENDING, FIRST_PAGE);
    Page<PortalMessage> lastPage =
        reader.searchMessages("main", MessageStatus.SENDING, PageRequest.of(10, firstPage.next()));

    assertThat(firstPage.data()).isEmpty();
    assertThat(firstPage.next()).isNotNull();
    assertThat(lastPage.data())
        .extracting(PortalMessage::failureReasons)
        .containsExactly(Map.of(endpointId, "the receiver returned HTTP 500"));
    assertThat(lastPage.next()).isNull();
    assertThat(reader.getEndpointHealth("main").recentStats().sendingCount()).isZero();
  }

  @Test
  void attemptsKeepTheirUrlAndOutliveTheirEndpoint() {
    startWithEndpoint(Map.of());
    String id = publishMessage("m", null);
    awaitStatus(id, MessageStatus.SUCCESS);
    String endpointId =
        endpoints.updateEndpoint("main", settings -> settings.withUrl(ENDPOINT_URL + "/new")).id();
    messages.resendMessage(id, "main");
    awaitStatus(id, MessageStatus.SUCCESS);

    assertThat(messages.listEndpointAttempts("main", MessageFilter.ANY, FIRST_PAGE).data())
        .extracting(EndpointAttempt::url)
        .containsExactly(ENDPOINT_URL + "/new", ENDPOINT_URL);
    endpoints.deleteEndpoint("main");
    assertThat(messages.listMessageAttempts(id, endpointId, MessageFilter.ANY, FIRST_PAGE).data())
        .extracting(EndpointAttempt::url)
        .containsExactly(ENDPOINT_URL + "/new", ENDPOINT_URL);
  }

  /** Simulates storage format 6, which stored no URL with an attempt. */
  private void clearAttemptUrls() throws SQLException {
    try (var connection = openConnection();
        var statement = connection.createStatement()) {
      statement.executeUpdate("UPDATE attempts SET url = NULL");
    }
  }

  private PortalReader createReader(PortalPermission permission) {
    return sending.createPortalReader(
        new PortalAccess(tenant, Set.of(permission), Instant.MAX, List.of(), null));
  }
}
