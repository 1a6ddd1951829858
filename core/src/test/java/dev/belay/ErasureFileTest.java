package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.PermanentFailureException;
import dev.belay.model.Request;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.testing.Polling;
import dev.belay.testing.StoredText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Erases from SQLite during seeded random traffic, and then searches the data directory. */
class ErasureFileTest {
  private static final String ERASED_PREFIX = "erased-customer-";
  private static final String RETAINED_PREFIX = "retained-customer-";

  /** More than one block of the search index. */
  private static final int EVENT_COUNT = 2_400;

  @TempDir Path directory;
  private final Random random = new Random(Long.getLong("seed", 18));
  private int sentCount;
  private int erasedCount;

  @Test
  void finishedErasureLeavesNoByteInDataDirectory() throws Exception {
    try (Belay belay = startBelay()) {
      while (sentCount < EVENT_COUNT) {
        sendEvents(belay, 100, /* erasedPercent= */ 20);
      }
      belay
          .operations()
          .startBulkAction(
              new BulkActionRequest(BulkAction.Kind.REPLAY, Map.of(), true, "retry", false, null));
      belay.getEngine().getStore().runMaintenance();
      assertThat(StoredText.findInFiles(directory, ERASED_PREFIX)).isNotEmpty();
      var request =
          new BulkActionRequest(
              BulkAction.Kind.ERASE,
              Map.of("contains", ERASED_PREFIX),
              false,
              "request",
              false,
              null);
      var start =
          CompletableFuture.supplyAsync(
              () -> belay.operations().startBulkAction(request), Thread::startVirtualThread);
      for (int batchIndex = 0; batchIndex < 40; batchIndex++) {
        sendEvents(belay, 10, /* erasedPercent= */ 0);
      }

      BulkAction action =
          Polling.createConditionFactory()
              .until(
                  () -> belay.operations().findBulkAction(start.join().id()).orElseThrow(),
                  current -> current.finishedAt() != null);

      assertThat(action.done()).isEqualTo(erasedCount);
      assertThat(StoredText.findInFiles(directory, ERASED_PREFIX)).isEmpty();
      belay
          .getEngine()
          .getStore()
          .getContext()
          .reader()
          .read(sql -> {
            assertThat(sql.queryList("PRAGMA integrity_check", RowCursor::readString))
                .containsExactly("ok");
            assertThat(
                    sql.queryList(
                        "SELECT sha256, body FROM payloads WHERE length(body) > 0",
                        row -> Arrays.equals(row.readBytes(), Sha256.hashBytes(row.readBytes()))))
                .hasSize(sentCount - erasedCount)
                .containsOnly(true);
            return true;
          });
    }
  }

  private Belay startBelay() {
    return Belay.builder()
        .set("database", directory.toString())
        .source(
            "in",
            source ->
                source
                    .provider("none")
                    .set("id", "/id")
                    .set("type", "/type")
                    .set("key", "/key")
                    .to("app"))
        .handler(
            "app",
            app -> app.set("ordered", Map.of("version", "/version", "stale", "deliver")),
            ErasureFileTest::handleMessage)
        .start();
  }

  private static String handleMessage(Message message) {
    if (message.event().type().equals("bad")) {
      throw new PermanentFailureException("cannot process " + message.event().key());
    }
    return "updated " + message.event().key();
  }

  private void sendEvents(Belay belay, int count, int erasedPercent) {
    var responses = new ArrayList<CompletableFuture<Answer>>();
    for (int i = 0; i < count; i++) {
      boolean isErased = random.nextInt(100) < erasedPercent;
      erasedCount += isErased ? 1 : 0;
      String key = (isErased ? ERASED_PREFIX : RETAINED_PREFIX) + random.nextInt(600);
      String body =
          "{\"id\":\"%1$s/%2$d\",\"type\":\"%3$s\",\"key\":\"%1$s\",\"version\":%2$d,\"text\":\"%4$s\"}"
              .formatted(
                  key,
                  ++sentCount,
                  random.nextInt(20) == 0 ? "bad" : "ok",
                  key.repeat(random.nextInt(30) == 0 ? 700 : random.nextInt(60)));
      responses.add(
          belay
              .reception()
              .receive("in", Request.post(Headers.of("X-Customer", key), body.getBytes(UTF_8))));
    }
    responses.forEach(response -> assertThat(response.join().status()).isEqualTo(200));
  }
}
