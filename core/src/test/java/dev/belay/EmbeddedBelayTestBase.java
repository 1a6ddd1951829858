package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.Answer;
import dev.belay.model.EventId;
import dev.belay.model.Handler;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.PageRequest;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.Request;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.Polling;
import dev.belay.testing.TestPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs an embedded Belay with real threads on each kind of database, with a source {@code in} and a
 * handler {@code app}.
 */
@ParameterizedClass
@EnumSource(DatabaseKind.class)
abstract class EmbeddedBelayTestBase {
  @Parameter DatabaseKind databaseKind;
  @TempDir Path tempDirectory;

  final OffsetClockScheduler clock = new OffsetClockScheduler();
  final List<Message> handledMessages = new CopyOnWriteArrayList<>();
  final Set<String> rejectedTypes = ConcurrentHashMap.newKeySet();
  volatile Handler beforeHandlingHook = _ -> null;
  Belay belay;
  String database;

  /** Stops the running Belay, and returns a builder for the same database and clock. */
  BelayBuilder stopBelayAndCreateBuilder() {
    if (belay != null) {
      belay.close();
    }
    if (database == null) {
      database =
          databaseKind == DatabaseKind.SQLITE
              ? tempDirectory.toString()
              : TestPostgres.formatUrl(TestPostgres.createMigratedDatabase());
    }
    return Belay.builder().set("database", database).loop(clock);
  }

  void startBelay(Consumer<BelayBuilder> customizer) {
    BelayBuilder builder =
        stopBelayAndCreateBuilder()
            .source(
                "in",
                source ->
                    source
                        .provider("none")
                        .set("id", "/id")
                        .set("type", "/type")
                        .set("key", "/key")
                        .to("app"))
            .handler("app", this::handleMessage);
    customizer.accept(builder);
    belay = builder.start();
  }

  void startBelay() {
    startBelay(_ -> {});
  }

  /** Opens a separate connection on which Belay's tables need no schema prefix. */
  Connection openConnection() throws SQLException {
    if (databaseKind == DatabaseKind.SQLITE) {
      return DriverManager.getConnection("jdbc:sqlite:" + tempDirectory.resolve("belay.db"));
    }
    Connection connection =
        DriverManager.getConnection(
            database.replaceFirst("^\\w+://([^@/]*@)?", "jdbc:postgresql://"), "postgres", "");
    connection.setSchema("belay");
    return connection;
  }

  @AfterEach
  void stopBelay() {
    belay.close();
    clock.close();
  }

  private String handleMessage(Message message) throws Exception {
    beforeHandlingHook.handle(message);
    if (rejectedTypes.contains(message.event().type())) {
      throw new PermanentFailureException("rejected type");
    }
    handledMessages.add(message);
    return null;
  }

  static Request createRequest(String id, String type, String key) {
    return Request.post(
        Headers.NONE,
        "{\"id\":\"%s\",\"type\":\"%s\",\"key\":\"%s\"}".formatted(id, type, key).getBytes(UTF_8));
  }

  EventId sendEvent(String id, String type) {
    Answer response = belay.receive("in", createRequest(id, type, "k"));
    assertThat(response.status()).isEqualTo(200);
    return EventId.parse(
            new String(response.body(), UTF_8).replaceAll(".*(evt_\\w+).*", "$1").strip())
        .orElseThrow();
  }

  void sendEventWithKey(String id, String type, String key) {
    assertThat(belay.receive("in", createRequest(id, type, key)).status()).isEqualTo(200);
  }

  List<String> listHandledIds() {
    return handledMessages.stream().map(message -> message.event().providerEventId()).toList();
  }

  void waitForDeliveries(String state, int expectedCount) {
    Polling.waitUntilAsserted(
        () -> assertThat(listDeliveries("state", state)).hasSize(expectedCount));
  }

  /**
   * Sends the events from {@code startIndex} to {@code endIndex}, exclusive. Event {@code i} has
   * the id {@code e<i>} and the key {@code k<i>}.
   */
  void sendEvents(int startIndex, int endIndex, String type) {
    for (int batchStart = startIndex; batchStart < endIndex; batchStart += 200) {
      IntStream.range(batchStart, Math.min(endIndex, batchStart + 200))
          .mapToObj(i -> belay.reception().receive("in", createRequest("e" + i, type, "k" + i)))
          .toList()
          .forEach(response -> assertThat(response.join().status()).isEqualTo(200));
    }
  }

  SearchFilter createFilter(String... namesAndValues) {
    return SearchFilter.parse(toMap(namesAndValues), clock.instant());
  }

  List<DeliverySummary> listDeliveries(String... filterNamesAndValues) {
    return belay
        .operations()
        .searchDeliveries(
            createFilter(filterNamesAndValues), PageRequest.first(PageRequest.MAX_LIMIT))
        .data();
  }

  List<EventSummary> listEvents(String... filterNamesAndValues) {
    return belay
        .operations()
        .searchEvents(createFilter(filterNamesAndValues), PageRequest.first(PageRequest.MAX_LIMIT))
        .data();
  }

  BulkAction startBulkAction(BulkAction.Kind kind, String... filterNamesAndValues) {
    return belay
        .operations()
        .startBulkAction(
            new BulkActionRequest(
                kind, toMap(filterNamesAndValues), true, "test reason", false, null));
  }

  static Map<String, String> toMap(String... namesAndValues) {
    var valuesByName = new HashMap<String, String>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      valuesByName.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return valuesByName;
  }
}
