package dev.belay;

import static dev.belay.model.operations.BulkAction.Kind.DISCARD;
import static dev.belay.model.operations.BulkAction.Kind.ERASE;
import static dev.belay.model.operations.BulkAction.Kind.REPLAY;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.internal.access.AuditEntry;
import dev.belay.internal.access.AuditFilter;
import dev.belay.internal.pull.PullService;
import dev.belay.internal.pull.PulledBatch;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.store.retention.EventEraser;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.Rate;
import dev.belay.model.Request;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.sending.NewMessage;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.Polling;
import dev.belay.testing.StoredText;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Erasure by filter, and the other bulk actions with {@code contains}. */
class ErasureTest extends TenantEndpointTestBase {
  private static final String SUBJECT = "alice-4711";

  /** Returns a builder that lacks the destination {@code app}. */
  private BelayBuilder createBuilder() {
    return stopBelayAndCreateBuilder()
        .source(
            "in",
            source ->
                source
                    .provider("none")
                    .set("id", "/id")
                    .set("type", "/type")
                    .set("key", "/key")
                    .to("app"));
  }

  private BulkAction requestAction(
      BulkAction.Kind kind, Map<String, String> filter, boolean dryRun, String preview) {
    return belay
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                kind,
                filter,
                true,
                "request of " + filter.getOrDefault("contains", "a customer"),
                dryRun,
                null,
                false,
                false,
                preview));
  }

  private BulkAction waitUntilFinished(BulkAction action) {
    return Polling.createConditionFactory()
        .until(
            () -> belay.operations().findBulkAction(action.id()).orElseThrow(),
            current -> current.finishedAt() != null);
  }

  private BulkAction runAction(BulkAction.Kind kind, String... filterNamesAndValues) {
    return waitUntilFinished(requestAction(kind, toMap(filterNamesAndValues), false, null));
  }

  private Set<String> findColumnsWith(String text) throws SQLException {
    try (Connection connection = openConnection()) {
      return StoredText.findInColumns(connection, text);
    }
  }

  private void assertNotStored(String text) throws Exception {
    assertThat(findColumnsWith(text)).isEmpty();
    assertThat(StoredText.findInFiles(tempDirectory, text)).isEmpty();
  }

  private void executeSql(String statement) {
    belay.getEngine().getStore().getContext().commit(sql -> sql.update(statement));
  }

  /** Returns a request whose every part has {@code key}, and whose version is {@code version}. */
  private static Request createPersonalRequest(String key, String type, int version) {
    return new Request(
        "POST",
        "customer=" + key,
        Headers.of("X-Customer", key),
        "{\"id\":\"%1$s-%3$d\",\"type\":\"%2$s\",\"key\":\"%1$s\",\"version\":%3$d}"
            .formatted(key, type, version)
            .getBytes(UTF_8),
        null);
  }

  private void receiveRequest(Request request) {
    assertThat(belay.receive("in", request).status()).isEqualTo(200);
  }

  /** Responds with an outcome or an error that quotes the event. */
  private String handleAndQuoteKey(Message message) {
    if (message.event().type().equals("bad")) {
      throw new PermanentFailureException("cannot process " + message.event().key());
    }
    handledMessages.add(message);
    return "updated " + message.event().key();
  }

  @Test
  void erasureRemovesEveryDerivedValueAndKeepsDeduplication() throws Exception {
    belay =
        createBuilder()
            .set(
                "alerts",
                Map.of("channels", Map.of("team", Map.of("url", "https://alerts.example.com/"))))
            .transport(new ScriptedTransport())
            .handler(
                "app",
                app -> app.set("ordered", Map.of("version", "/version", "stale", "skip")),
                this::handleAndQuoteKey)
            .start();
    receiveRequest(createPersonalRequest("bob", "ok", 1));
    receiveRequest(createPersonalRequest(SUBJECT, "ok", 1));
    receiveRequest(createPersonalRequest(SUBJECT, "bad", 2));
    receiveRequest(createPersonalRequest(SUBJECT, "ok", 3));
    waitForDeliveries("dead", 1);
    waitUntilFinished(startBulkAction(REPLAY, "key", SUBJECT));
    waitUntilAsserted(() -> {
      clock.advance(Duration.ofSeconds(5));
      assertThat(findColumnsWith(SUBJECT))
          .contains(
              "actions.filter",
              "alerts.summary",
              "attempts.error",
              "destination_errors.message",
              "events.key",
              "events.provider_event_id",
              "notes.text",
              "open_deliveries.dead_reason",
              "open_deliveries.order_key",
              "order_keys.order_key",
              "outcomes.outcome",
              "payloads.body",
              "payloads.headers",
              "payloads.query",
              "replayed_deliveries.previous_reason");
      assertThat(listEvents("source", "(alerts)", "contains", SUBJECT)).isNotEmpty();
    });
    BulkAction preview = requestAction(ERASE, Map.of("key", SUBJECT), true, null);
    assertThat(preview.count()).isEqualTo(3);

    BulkAction action =
        waitUntilFinished(requestAction(ERASE, Map.of("key", SUBJECT), false, preview.preview()));

    assertThat(action)
        .extracting(
            BulkAction::done,
            BulkAction::filter,
            BulkAction::startedBy,
            BulkAction::phase,
            BulkAction::cancelledAt)
        .containsExactly(3L, Map.of("key", "(redacted)"), "application", null, null);
    assertNotStored(SUBJECT);
    assertThat(listDeliveries("destination", "app"))
        .extracting(delivery -> delivery.state().toString(), DeliverySummary::outcome)
        .containsExactly(
            tuple("discarded", null),
            tuple("discarded", null),
            tuple("delivered", null),
            tuple("delivered", "updated bob"));
    assertThat(
            belay
                .getEngine()
                .getAuditLog()
                .search(
                    new AuditFilter(null, null, "action:" + action.id(), null, null), FIRST_PAGE)
                .data())
        .extracting(AuditEntry::action, AuditEntry::detail)
        .containsExactly(tuple("erasure.start", "request of a customer"));

    receiveRequest(createPersonalRequest(SUBJECT, "ok", 3));
    EventSummary erasedEvent = listEvents("source", "in").getFirst();
    assertThat(erasedEvent.erasedAt()).isNotNull();
    assertThat(erasedEvent.repeats()).isEqualTo(1);
    assertThat(belay.operations().reportOutcome(new DeliveryId(erasedEvent.id(), 0), SUBJECT))
        .isTrue();
    assertThat(findColumnsWith(SUBJECT)).isEmpty();
    assertThat(runAction(REPLAY, "state", "discarded", "destination", "app").count()).isZero();
    assertThat(requestAction(ERASE, Map.of("source", "in"), true, null).count()).isEqualTo(1);
  }

  @Test
  void erasureTakesOnlyPreviewedEventsAndReleasesTheirKeys() throws Exception {
    startBelay(
        builder -> builder.destination("app", app -> app.ordered()).handler("audit", _ -> null));
    rejectedTypes.add("bad");
    sendEventWithKey(SUBJECT, "bad", "shared");
    sendEventWithKey("next", "ok", "shared");
    waitForDeliveries("dead", 1);
    Map<String, String> filter = Map.of("contains", SUBJECT.toUpperCase(Locale.ROOT));
    String preview = requestAction(ERASE, filter, true, null).preview();
    assertThatThrownBy(() -> requestAction(ERASE, Map.of("key", "shared"), false, preview))
        .hasMessageContaining("The preview counted 1, but 2 match now");
    assertThatThrownBy(() -> requestAction(ERASE, Map.of("state", "dead"), false, null))
        .hasMessageContaining("state is a filter of deliveries");
    sendEventWithKey(SUBJECT + "-late", "ok", "other");

    BulkAction action = waitUntilFinished(requestAction(ERASE, filter, false, preview));

    assertThat(action)
        .extracting(BulkAction::done, BulkAction::reason)
        .containsExactly(1L, "request of (redacted)");
    assertNotStored(filter.get("contains"));
    waitUntilAsserted(
        () -> assertThat(listHandledIds()).containsExactlyInAnyOrder("next", SUBJECT + "-late"));
    assertThat(
            belay
                .operations()
                .startBulkAction(
                    new BulkActionRequest(REPLAY, Map.of(), true, "backfill", false, null)
                        .withTo("audit"))
                .count())
        .isEqualTo(2);
  }

  @Test
  void attemptInFlightStoresNoResponseAndBufferedJobIsNotSent() throws Exception {
    var responseSignal = new CompletableFuture<Void>();
    var attemptedKeys = new CopyOnWriteArrayList<String>();
    belay =
        createBuilder()
            .handler(
                "app",
                app -> app.set("concurrency", 1),
                message -> {
                  attemptedKeys.add(message.event().key());
                  responseSignal.join();
                  return handleAndQuoteKey(message);
                })
            .start();
    receiveRequest(createPersonalRequest(SUBJECT, "ok", 1));
    receiveRequest(createPersonalRequest(SUBJECT, "ok", 2));
    waitUntilAsserted(() -> assertThat(attemptedKeys).hasSize(1));

    runAction(ERASE, "contains", SUBJECT);
    responseSignal.complete(null);
    receiveRequest(createPersonalRequest("bob", "ok", 1));

    waitForDeliveries("delivered", 2);
    assertThat(attemptedKeys).containsExactly(SUBJECT, "bob");
    assertNotStored(SUBJECT);
  }

  @Test
  void bufferedJobIsClaimedAgainIfSignalOfAnotherNodeIsLost() {
    startBelay(builder -> builder.destination("app", app -> app.set("rate", "1/min")));
    assumeTrue(databaseKind == DatabaseKind.POSTGRESQL);
    belay.operations().pause("app");
    sendEvent("first", "ok");
    EventId erasedId = sendEvent("erased", "ok");
    sendEvent("last", "ok");
    belay.operations().resume("app");
    waitForDeliveries("delivered", 1);
    StoreContext store = belay.getEngine().getStore().getContext();
    store.commit(sql -> new EventEraser(sql, store).eraseEvents(List.of(erasedId), "erased"));

    clock.advance(Duration.ofSeconds(61));

    waitUntilAsserted(() -> assertThat(listHandledIds()).containsExactly("first", "last"));
  }

  @Test
  void erasureEndsPullLease() throws Exception {
    belay = createBuilder().destination("app", app -> app.set("pull", true).ordered()).start();
    PullService pullService = belay.getEngine().getOnDemandServices().getPullService();
    receiveRequest(createPersonalRequest(SUBJECT, "ok", 1));
    List<PulledBatch.Item> items = PullTestBase.pullItems(belay, 1, Duration.ofSeconds(60));
    assertThat(findColumnsWith(SUBJECT)).contains("pull_leases.order_key");

    runAction(ERASE, "key_prefix", "alice");

    assertThat(pullService.acknowledge("app", PullTestBase.listReceipts(items))).isEmpty();
    clock.advance(Duration.ofHours(1));
    assertThat(PullTestBase.pullItems(belay, 1, Duration.ZERO)).isEmpty();
    assertNotStored(SUBJECT);
  }

  @Test
  void erasedMessageLosesItsLabelsAndStaysDeduplicated() throws Exception {
    startWithEndpoint(Map.of("retry", List.of(), "notify", List.of("app")));
    statusByPayload = _ -> 500;
    responseBody = "unknown customer " + SUBJECT;
    NewMessage message =
        new NewMessage(
            "t",
            "[1]".getBytes(UTF_8),
            "id-" + SUBJECT,
            SUBJECT,
            List.of(),
            List.of(SUBJECT),
            null);
    String messageId = sending.publishAndCommit("acme", message).id();
    waitUntilAsserted(
        () -> assertThat(listEvents("source", "(sending)", "contains", SUBJECT)).hasSize(1));
    messages.eraseContent(messageId);
    assertThat(runAction(REPLAY, "state", "discarded").done()).isZero();

    assertThat(runAction(ERASE, "tenant", "acme").done()).isEqualTo(1);

    assertNotStored(SUBJECT);
    assertThatThrownBy(() -> messages.resendMessage(messageId, "main"))
        .hasMessageContaining("erased");
    assertThat(messages.recoverAllMessages("main").messageCount()).isZero();
    for (int repeatCount = 0; repeatCount < 2; repeatCount++) {
      assertThat(sending.publishAndCommit("acme", message).id()).isEqualTo(messageId);
    }
  }

  @Test
  void erasureResumesAfterRestartButInterruptedSelectionFails() throws Exception {
    startBelay();
    sendEvents(0, 3, SUBJECT);
    waitForDeliveries("delivered", 3);
    var slowRequest =
        new BulkActionRequest(
            ERASE,
            Map.of("contains", SUBJECT),
            true,
            "slow",
            false,
            new Rate(1, Duration.ofHours(1)));
    BulkAction cancelledAction = belay.operations().startBulkAction(slowRequest);
    waitUntilAsserted(() -> assertThat(listEvents("contains", SUBJECT)).hasSize(2));
    assertThat(
            waitUntilFinished(
                    belay.operations().cancelBulkAction(cancelledAction.id()).orElseThrow())
                .done())
        .isEqualTo(1);
    BulkAction resumedAction = belay.operations().startBulkAction(slowRequest);
    waitUntilAsserted(() -> assertThat(listEvents("contains", SUBJECT)).hasSize(1));
    EventId retainedId = sendEvent("retained", "ok");
    // This is what a crash during a selection leaves.
    executeSql(
        "INSERT INTO belay.action_items VALUES (99, %d, %d)"
            .formatted(retainedId.seq(), retainedId.salt()));
    executeSql(
        """
        INSERT INTO belay.actions (id, kind, filter, routes, reason, matched, last_seq, created_at, phase)
        VALUES (99, 'erase', '{"contains":"(redacted)"}', 0, 'interrupted', 1, 99, 0, 'selecting')
        """);
    stopBelayAndCreateBuilder();
    clock.advance(Duration.ofHours(1));

    startBelay();

    assertThat(waitUntilFinished(resumedAction).done()).isEqualTo(2);
    BulkAction interruptedAction =
        waitUntilFinished(belay.operations().findBulkAction(99).orElseThrow());
    assertThat(interruptedAction.error()).contains("interrupted");
    assertThat(interruptedAction.cancelledAt()).isNotNull();
    assertThat(listEvents("contains", "retained")).hasSize(1);
    assertThat(listEvents("contains", SUBJECT)).isEmpty();
  }

  @Test
  void replayDiscardAndBackfillSelectByBodyWithoutStoringText() throws Exception {
    startBelay(builder -> builder.handler("audit", _ -> null));
    rejectedTypes.add("bad");
    List.of("first-apple", "second-apple", "third-cherry", "fourth-melon")
        .forEach(id -> sendEvent(id, "bad"));
    waitForDeliveries("dead", 4);
    rejectedTypes.clear();

    assertThat(requestAction(REPLAY, Map.of("contains", "APPLE"), true, null).count()).isEqualTo(2);
    assertThat(runAction(REPLAY, "contains", "APPLE").filter())
        .containsEntry("contains", "(redacted)");
    assertThat(runAction(DISCARD, "contains", "CHERRY").done()).isEqualTo(1);
    var backfill =
        new BulkActionRequest(REPLAY, Map.of("contains", "MELON"), false, "backfill", false, null)
            .withTo("audit");
    assertThat(waitUntilFinished(belay.operations().startBulkAction(backfill)).done()).isEqualTo(1);

    waitUntilAsserted(() ->
        assertThat(listHandledIds()).containsExactlyInAnyOrder("first-apple", "second-apple"));
    assertThat(listDeliveries("state", "dead")).hasSize(1);
    for (String text : List.of("APPLE", "CHERRY", "MELON")) {
      assertNotStored(text);
    }
    assertThat(
            belay
                .getEngine()
                .getAuditLog()
                .search(new AuditFilter(null, ".start", null, null, null), FIRST_PAGE)
                .data())
        .extracting(AuditEntry::action)
        .containsExactly("backfill.start", "discard.start", "replay.start");
    Polling.createConditionFactory()
        .until(() ->
            !belay.getEngine().getStore().getRetentionRepository().deleteFinishedSelections());
  }
}
