package dev.belay.internal.store.sqlite;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.retention.RetentionRepository;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.testing.VirtualScheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that deleted content cannot be read from the embedded database's files. */
class DeletedContentTest {
  private static final int BODY_COUNT = 4_000;

  @TempDir Path directory;

  private String readDatabaseAndWalFiles() throws IOException {
    return Files.readString(directory.resolve("belay.db"), ISO_8859_1)
        + Files.readString(directory.resolve("belay.db-wal"), ISO_8859_1);
  }

  private static void insertPayload(SqlConnection sql, long seq, String body) throws SQLException {
    sql.update(
        "INSERT INTO payloads (seq, method, sha256, headers, body) VALUES (?, 'POST', x'', '', ?)",
        seq,
        body.getBytes(UTF_8));
  }

  @Test
  void retentionOverwritesBodyWithoutRestart() throws IOException {
    try (Belay belay =
        Belay.builder()
            .set("database", directory.toString())
            .set("retention", "1s")
            .source("in", source -> source.provider("none").to("app"))
            .handler("app", _ -> null)
            .build()) {
      for (int repeatCount : List.of(1, 5_000)) {
        belay.receive(
            "in", Request.post(Headers.NONE, "card-4242 ".repeat(repeatCount).getBytes(UTF_8)));
      }
      assertThat(readDatabaseAndWalFiles().contains("card-4242")).isTrue();

      belay.start();
      waitUntilAsserted(
          () -> assertThat(readDatabaseAndWalFiles().contains("card-4242")).isFalse());
    }
  }

  /** Deleting between retained rows makes SQLite move rows from page to page. */
  @ParameterizedTest
  @ValueSource(ints = {2, 10, 100})
  void deletedBodiesBetweenRetainedRowsAreOverwritten(int retainedInterval) throws Exception {
    try (var database = SqliteDatabase.open(directory)) {
      var expiredSeqs = new ArrayList<Long>();
      var random = new Random(retainedInterval);
      database.write(sql -> {
        for (int seq = 1; seq <= BODY_COUNT; seq++) {
          boolean isRetained = random.nextInt(retainedInterval) == 0;
          if (!isRetained) {
            expiredSeqs.add((long) seq);
          }
          String word = isRetained ? "retained " : "card-4242 ";
          insertPayload(sql, seq, word.repeat(1 + random.nextInt(seq % 100 == 1 ? 3_000 : 50)));
        }
        return true;
      });
      database.write(
          sql -> RetentionRepository.deleteEvents(sql, database.getEventIndex(), expiredSeqs));
      new EventStore(
              database, new VirtualScheduler().createLoop(() -> true), Runnable::run, Runnable::run)
          .runMaintenance();

      assertThat(readDatabaseAndWalFiles().split("card-4242", -1).length - 1)
          .as("remaining copies")
          .isZero();
      assertThat(readDatabaseAndWalFiles().contains("retained")).isTrue();
    }
  }

  @Test
  void walTruncationWaitsForReaderWithoutBlockingWriter() throws Exception {
    try (var database = SqliteDatabase.open(directory)) {
      var store =
          new EventStore(
              database,
              new VirtualScheduler().createLoop(() -> true),
              Runnable::run,
              Runnable::run);
      database.write(sql -> {
        insertPayload(sql, 1, "card-4242");
        return true;
      });
      database.read(reader -> {
        reader.forEachRow(
            "SELECT seq FROM payloads",
            _ -> {
              database.write(sql -> sql.update("UPDATE payloads SET body = x''"));
              store.runMaintenance();
            });
        return true;
      });
      assertThat(readDatabaseAndWalFiles().contains("card-4242")).isTrue();

      waitUntilAsserted(() -> {
        store.runMaintenance();
        assertThat(readDatabaseAndWalFiles().contains("card-4242")).isFalse();
      });
    }
  }
}
