package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class ListenSqliteTest extends ListenContract {

  @Test
  void erasedEventIsNotForwarded() {
    String cursor = createCursor("plain");
    String erasedId = ingestEvent("plain", "about ada");
    String eventId = ingestEvent("plain", "about grace");
    createCli().run("erase", erasedId, "--reason", "request").assertSuccess();

    assertThat(pollEvents("plain", cursor).findValuesAsString("id")).containsExactly(eventId);
  }

  @Test
  void cursorSurvivesReuseOfSequenceNumbers() throws IOException {
    ingestEvent("batches", "[{\"id\":1},{\"id\":2},{\"id\":3}]");
    String cursor = createCursor("plain");
    server.close();
    Files.move(directory.resolve("data"), directory.resolve("replaced-data"));
    startServer();

    String eventId = ingestEvent("plain", "1");

    assertThat(pollEvents("plain", cursor).findValuesAsString("id")).containsExactly(eventId);
  }
}
