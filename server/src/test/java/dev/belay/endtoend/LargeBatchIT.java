package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeBatchIT extends ProcessTestBase {
  @ParameterizedTest
  @CsvSource({"SQLITE, 30000", "POSTGRESQL, 8000"})
  void tenThousandItemsWithLargeHeaderFitInDefaultHeap(
      DatabaseKind databaseKind, int headerLength) {
    String database =
        databaseKind == DatabaseKind.SQLITE
            ? ""
            : "database: %s\nmaster-key: %s=\n"
                .formatted(TestPostgres.formatUrl(TestPostgres.createDatabase()), "A".repeat(43));
    TestConfig.writeConfig(
        workingDirectory,
        database
            + TestConfig.createYaml(receiver)
                .replace(
                    "sources:",
                    "sources:\n  bulk: {provider: none, batch: /, id: /id, to: [shop]}"));
    startServer();
    client.post("/destinations/shop/pause", "").assertOkAndParseJson();
    String header = "x".repeat(headerLength);
    String body =
        IntStream.range(0, 10_000)
            .mapToObj("{\"id\":%d}"::formatted)
            .collect(Collectors.joining(",", "[", "]"));

    // On a busy machine the response may time out with a 503, but the commit still completes.
    assertThat(
            GatewayClient.sendRequest("POST", client.url() + "/in/bulk", body, "X-Large", header)
                .getStatus())
        .isIn(200, 503);

    var events =
        createConditionFactory()
            .until(
                () ->
                    client
                        .get("/events?provider_event_id=9999")
                        .assertOkAndParseJson()
                        .path("data"),
                matchingEvents -> !matchingEvents.isEmpty());
    assertThat(events).hasSize(1);
    assertThat(client.get("/events/" + events.at("/0/id").asString()).getText()).contains(header);
    assertThat(server.onExit()).isNotDone();
  }
}
