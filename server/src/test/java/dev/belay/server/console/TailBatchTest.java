package dev.belay.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TailBatchTest {
  @Test
  void burstIsCountedExactlyOrElseSkippedToItsEnd(@TempDir Path directory) {
    try (Belay belay =
        Belay.builder()
            .set("database", directory.toString())
            .source("in", options -> options.provider("none").set("id", "/id").to("shop"))
            .handler("shop", _ -> null)
            .build()) {
      Operations operations = belay.operations();
      String cursor = TailBatch.readCurrentCursor(operations);
      for (int index = 1; index <= 55; index++) {
        byte[] body = "{\"id\":\"%d\"}".formatted(index).getBytes(UTF_8);
        belay.receive("in", Request.post(Headers.copyOf(List.of()), body));
      }

      // Three pages of 20 hold the burst, but three pages of 10 do not.
      TailBatch countedBatch = TailBatch.read(operations, SearchFilter.ANY, cursor, 20);
      TailBatch truncatedBatch = TailBatch.read(operations, SearchFilter.ANY, cursor, 10);

      assertThat(countedBatch.isCountExact()).isTrue();
      assertThat(truncatedBatch.isCountExact()).isFalse();
      for (TailBatch batch : List.of(countedBatch, truncatedBatch)) {
        assertThat(batch.events())
            .extracting(EventSummary::providerEventId)
            .hasSize(TailBatch.MAX_EVENTS)
            .startsWith("55")
            .endsWith("6");
        assertThat(batch.skippedCount()).isEqualTo(5);
        assertThat(TailBatch.read(operations, SearchFilter.ANY, batch.nextCursor(), 20).events())
            .isEmpty();
      }
    }
  }
}
