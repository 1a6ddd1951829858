package dev.belay.testing.conformance;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.HELD;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.model.operations.DeliveryState.SKIPPED;
import static dev.belay.testing.conformance.ConformanceNode.DESTINATION_NAME;
import static dev.belay.testing.conformance.ConformanceNode.EVENT_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.testing.Polling;
import dev.belay.testing.conformance.DestinationFixture.Misconfiguration;
import dev.belay.testing.conformance.DestinationFixture.OversizedBody;
import dev.belay.testing.conformance.DestinationFixture.OversizedOutcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The behavior that every broker and storage destination type must have, tested with the real
 * engine and transport against a server on loopback. A subclass implements {@link #createFixture},
 * and needs {@code belay-routing} on its class path.
 *
 * <p>Unless a case says otherwise, the destination is ordered and has {@code retry: []}, so a
 * failure that consumes a retry is a dead letter.
 */
public abstract class DestinationConformanceTest {
  private final OffsetClockScheduler clock = new OffsetClockScheduler();
  private @Nullable ConformanceNode runningNode;
  private Path tempDirectory;
  private DestinationFixture fixture;

  /** Creates an empty topic, queue or bucket. It is called once for each case. */
  protected abstract DestinationFixture createFixture() throws Exception;

  @BeforeEach
  final void openFixture(@TempDir Path directory) throws Exception {
    tempDirectory = directory;
    fixture = createFixture();
  }

  @AfterEach
  final void closeFixture() throws Exception {
    try (clock) {
      fixture.getForwarder().restore();
      stopNode();
    } finally {
      fixture.close();
    }
  }

  @Test
  final void bodiesAndHeadersArriveUnchanged() throws Exception {
    ConformanceNode node = startNode(fixture.getSettings());
    String key = "Zoë's 注文 +1%";
    var headers = Headers.of("Content-Type", "application/x-test", "X-Signature", "t=1, v1=\"a\"");
    List<byte[]> bodies =
        List.of(
            "{ \"name\": \"Zoë 🎈\" }\r\n".getBytes(UTF_8),
            new byte[] {0, (byte) 0xEB, '\r', '\n', (byte) 0xFF},
            "\uFFFF".getBytes(UTF_8),
            new byte[0]);

    List<EventId> ids = bodies.stream().map(body -> node.postEvent(key, body, headers)).toList();

    List<ReceivedMessage> messages = waitForDeliveries(node, ids);
    assertThat(messages).extracting(ReceivedMessage::id).isEqualTo(toStrings(ids));
    assertThat(messages).extracting(ReceivedMessage::body).containsExactlyElementsOf(bodies);
    assertThat(messages)
        .allSatisfy(message -> {
          assertThat(message.type()).isEqualTo(EVENT_TYPE);
          assertThat(message.key()).isEqualTo(key);
          assertThat(message.headers())
              .containsEntry("content-type", "application/x-test")
              .containsEntry("x-signature", "t=1, v1=\"a\"");
        });
  }

  @Test
  final void eachKeyArrivesInOrderUnderConcurrency() throws Exception {
    int keyCount = 20;
    ConformanceNode node = startNode(fixture.getSettings());
    node.getOperations().pause(DESTINATION_NAME);
    var ids = new ArrayList<EventId>();
    for (int index = 0; index < keyCount * 8; index++) {
      // The first half is a backlog, and the second half arrives while it is being sent.
      if (index == keyCount * 4) {
        node.getOperations().resume(DESTINATION_NAME);
      }
      ids.add(node.postEvent("key" + index % keyCount, Integer.toString(index)));
    }

    List<ReceivedMessage> messages = waitForDeliveries(node, ids);

    assertThat(messages).hasSameSizeAs(ids);
    IntStream.range(0, keyCount)
        .forEach(keyIndex ->
            assertThat(messages)
                .filteredOn(message -> ("key" + keyIndex).equals(message.key()))
                .extracting(message -> Integer.valueOf(message.getBodyText()))
                .isSorted());
  }

  @Test
  final void deliveryIsRecordedOnlyAfterServerConfirms() throws Exception {
    ConformanceNode node = startNode(fixture.getSettings());
    EventId id = sendWithoutConfirmation(node);

    Polling.createConditionFactory()
        .during(Duration.ofMillis(300))
        .failFast(() -> node.getDelivery(id).state() != PENDING)
        .until(() -> node.getEventDetails(id).attempts().isEmpty());
    fixture.getForwarder().restore();

    assertThat(node.waitForState(id, DELIVERED).attempts()).isEqualTo(1);
  }

  @Test
  final void lostConfirmationCausesResendWithSameId() throws Exception {
    ConformanceNode node = startNode(fixture.getSettings().withOption("retry", List.of("1m")));
    EventId id = sendWithoutConfirmation(node);

    fixture.getForwarder().cutConnections();
    fixture.getForwarder().restore();

    assertThat(waitForDeliveries(node, List.of(id)))
        .filteredOn(message -> message.getBodyText().equals("unconfirmed"))
        .extracting(ReceivedMessage::id)
        .containsOnly(id.toString());
  }

  @Test
  final void outageLosesNothingConsumesNoRetryAndKeepsOrder() throws Exception {
    ConformanceNode node = startNode(fixture.getSettings());
    node.waitForState(node.postEvent("a", "1"), DELIVERED);
    fixture.getForwarder().refuseConnections();
    fixture.getForwarder().cutConnections();

    List<EventId> ids = List.of(node.postEvent("a", "2"), node.postEvent("a", "3"));
    node.waitForErrors(ids.getFirst(), 2);
    assertThat(fixture.readMessages()).hasSizeLessThan(2);
    fixture.getForwarder().restore();

    assertThat(waitForDeliveries(node, ids))
        .extracting(ReceivedMessage::getBodyText)
        .isSorted()
        .containsOnly("1", "2", "3");
  }

  @Test
  final void killBetweenSendAndCommitCausesResendWithSameId() throws Exception {
    ConformanceNode firstNode = startNode(fixture.getSettings());
    firstNode.getOperations().pause(DESTINATION_NAME);
    List<EventId> ids = List.of(firstNode.postEvent("a", "1"), firstNode.postEvent("a", "2"));
    stopNode();

    UncommittedSendProcess.runAndKill(
        getDataDirectory(), applyDefaults(fixture.getSettings()), tempDirectory.resolve("log"));
    assertThat(waitForMessages(ids.subList(0, 1))).hasSize(1);
    ConformanceNode node = startNode(fixture.getSettings());

    List<ReceivedMessage> messages = waitForDeliveries(node, ids);
    // A server that deduplicates has the first event once.
    assertThat(messages.stream().map(ReceivedMessage::id).toList())
        .isIn(toStrings(ids), toStrings(List.of(ids.get(0), ids.get(0), ids.get(1))));
    assertThat(node.getDelivery(ids.getFirst()).attempts()).isEqualTo(1);
  }

  @Test
  final void oversizedMessageDoesNotBlockOthers() throws Exception {
    OversizedBody oversizedBody = fixture.getOversizedBody();
    byte[] body = new byte[oversizedBody.sizeBytes()];
    new Random(1).nextBytes(body);
    ConformanceNode node = startNode(fixture.getSettings());
    node.getOperations().pause(DESTINATION_NAME);
    EventId earlierId = node.postEvent("a", "earlier");
    EventId largeId = node.postEvent("b", body, Headers.NONE);
    EventId laterId = node.postEvent("c", "later");

    node.getOperations().resume(DESTINATION_NAME);

    waitForDeliveries(node, List.of(earlierId, laterId));
    if (oversizedBody.expectedOutcome() == OversizedOutcome.DEAD_LETTER) {
      assertThat(node.waitForState(largeId, DEAD).deadLetterReason()).contains("max-message");
      assertThat(fixture.readMessages()).hasSize(2);
    } else {
      ReceivedMessage message =
          waitForDeliveries(node, List.of(largeId, node.postEvent("b", "same key"))).stream()
              .filter(candidate -> candidate.id().equals(largeId.toString()))
              .findFirst()
              .orElseThrow();
      if (oversizedBody.expectedOutcome() == OversizedOutcome.REFERENCE) {
        assertThat(message.isReference()).isTrue();
        assertThat(message.getBodyText()).contains("/events/" + largeId + "/body");
      } else {
        assertThat(message.body()).isEqualTo(body);
      }
    }
    assertThat(node.getOperations().findBody(largeId).orElseThrow()).isEqualTo(body);
  }

  @Test
  final void wrongCredentialsNameKeyAndEventsWait() throws Exception {
    assertEventsWaitUntilFixed(fixture.createWrongCredentials());
  }

  @Test
  final void unknownTopicNamesKeyAndEventsWait() throws Exception {
    assertEventsWaitUntilFixed(fixture.createUnknownTopic());
  }

  @Test
  final void deadLetterHoldsItsKeyUntilReplayed() throws Exception {
    ConformanceNode failingNode =
        startNode(fixture.getSettings().withOption("transform", Map.of("remove", "/email")));
    List<EventId> ids =
        List.of(failingNode.postEvent("a", "not JSON"), failingNode.postEvent("a", "{}"));
    failingNode.waitForState(ids.getFirst(), DEAD);
    failingNode.waitForState(ids.getLast(), HELD);
    assertThat(fixture.readMessages()).isEmpty();

    ConformanceNode node = startNode(fixture.getSettings());
    node.replayDeliveries(DEAD);

    assertThat(waitForDeliveries(node, ids))
        .extracting(ReceivedMessage::getBodyText)
        .containsExactly("not JSON", "{}");
  }

  @Test
  final void replayOfDeliveredEventIsNotDeduplicated() throws Exception {
    ConformanceNode node = startNode(fixture.getSettings());
    EventId id = node.postEvent("a", "1");
    node.waitForState(id, DELIVERED);

    node.replayDeliveries(DELIVERED);

    node.waitUntilAsserted(() ->
        assertThat(fixture.readMessages())
            .extracting(ReceivedMessage::id)
            .isEqualTo(toStrings(List.of(id, id))));
  }

  @Test
  final void filterAndTransformApply() throws Exception {
    String script = "function handler(webhook) { webhook.payload.amount *= 2; return webhook; }";
    ConformanceNode node =
        startNode(
            fixture
                .getSettings()
                .withOption("filter", "body.amount > 100")
                .withOption("transform", Map.of("remove", "/email", "code", script)));

    EventId skippedId = node.postEvent("a", "{\"amount\":100}");
    EventId id = node.postEvent("a", "{\"amount\":101,\"email\":\"a@example.com\"}");

    assertThat(waitForDeliveries(node, List.of(id)))
        .extracting(ReceivedMessage::getBodyText)
        .containsExactly("{\"amount\":202}");
    assertThat(node.getDelivery(skippedId).state()).isEqualTo(SKIPPED);
  }

  private void assertEventsWaitUntilFixed(Misconfiguration misconfiguration) throws Exception {
    ConformanceNode failingNode = startNode(misconfiguration.settings());
    List<EventId> ids = List.of(failingNode.postEvent("a", "1"), failingNode.postEvent("a", "2"));

    assertThat(failingNode.waitForErrors(ids.getFirst(), 2))
        .allSatisfy(error ->
            assertThat(error)
                .contains(misconfiguration.expectedKey())
                .doesNotContain(DestinationFixture.WRONG_SECRET));
    assertThat(fixture.readMessages()).isEmpty();

    assertThat(waitForDeliveries(startNode(fixture.getSettings()), ids))
        .extracting(ReceivedMessage::getBodyText)
        .containsExactly("1", "2");
  }

  /** Returns the id of an event that the server has stored, and whose confirmation is withheld. */
  private EventId sendWithoutConfirmation(ConformanceNode node) throws Exception {
    // The first event completes the client's handshake, which needs responses.
    node.waitForState(node.postEvent("a", "confirmed"), DELIVERED);
    fixture.getForwarder().withholdResponses();
    EventId id = node.postEvent("a", "unconfirmed");
    waitForMessages(List.of(id));
    return id;
  }

  /** Waits until {@code ids} are delivered and readable, and returns all the server's messages. */
  private List<ReceivedMessage> waitForDeliveries(ConformanceNode node, List<EventId> ids)
      throws Exception {
    ids.forEach(id -> node.waitForState(id, DELIVERED));
    return waitForMessages(ids);
  }

  private List<ReceivedMessage> waitForMessages(List<EventId> ids) throws Exception {
    Polling.waitUntilAsserted(() ->
        assertThat(fixture.readMessages())
            .extracting(ReceivedMessage::id)
            .containsAll(toStrings(ids)));
    return fixture.readMessages();
  }

  /** Starts Belay, after stopping the previous instance. All instances use the same database. */
  private ConformanceNode startNode(DestinationSettings settings) throws Exception {
    stopNode();
    runningNode = new ConformanceNode(getDataDirectory(), applyDefaults(settings), clock);
    return runningNode;
  }

  private void stopNode() throws Exception {
    if (runningNode != null) {
      runningNode.close();
      runningNode = null;
    }
  }

  private Path getDataDirectory() {
    return tempDirectory.resolve("data");
  }

  private static DestinationSettings applyDefaults(DestinationSettings settings) {
    return settings
        .withOption("ordered", true)
        .withOption("retry", settings.options().getOrDefault("retry", List.of()));
  }

  private static List<String> toStrings(List<EventId> ids) {
    return ids.stream().map(EventId::toString).toList();
  }
}
