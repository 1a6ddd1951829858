package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.operations.Alert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RedactionTest extends TelemetryTestBase {
  @Test
  void personalKeyDigestIsStableAcrossRestartsAndDiffersBetweenDatabases() {
    String digest = logPersonalKey(dataDirectory, "e1");

    assertThat(digest).matches("hmac:\\p{XDigit}{24}");
    assertThat(logPersonalKey(dataDirectory, "e2")).isEqualTo(digest);
    assertThat(logPersonalKey(dataDirectory.resolve("other"), "e3")).isNotEqualTo(digest);
  }

  @Test
  void schemaErrorPutsNoPropertyNameInLogOrAlert() throws IOException {
    Path schema =
        Files.writeString(
            dataDirectory.resolve("schema.json"),
            "{\"properties\": {\"card\": {\"type\": \"number\"}}}");
    try (var log = new CapturedLog(true);
        var clock = new OffsetClockScheduler()) {
      buildBelay(builder ->
          builder.loop(clock).source("in", source -> source.set("schema", schema.toString())));
      EventLog.attach(belay.watching(), log.writer);
      belay.start();
      sendAcceptedEvent("e1", "paid");

      waitUntilAsserted(() -> {
        clock.advance(ofSeconds(1));
        assertThat(belay.watching().getFiringAlerts())
            .extracting(Alert::summary)
            .contains("app has 1 dead letter: schema: the body does not match.");
        assertThat(log.getLines())
            .singleElement()
            .asString()
            .contains("schema: the body does not match")
            .doesNotContain("card");
      });
      belay.close();
    }
  }

  private String logPersonalKey(Path database, String eventId) {
    try (var log = new CapturedLog(true)) {
      buildBelay(builder ->
          builder
              .set("database", database.toString())
              .source("in", source -> source.set("personal-key", true)));
      EventLog.attach(belay.watching(), log.writer);
      belay.start();
      sendAcceptedEvent(eventId, "paid");
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(2));
      belay.close();
      List<String> keys =
          log.parseJsonLines().stream()
              .map(line -> line.path("aggregate_id").asString())
              .distinct()
              .toList();
      assertThat(keys).hasSize(1);
      return keys.getFirst();
    }
  }
}
