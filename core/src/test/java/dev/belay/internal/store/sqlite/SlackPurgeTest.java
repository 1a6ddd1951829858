package dev.belay.internal.store.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.ContentPurge;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.testing.Polling;
import dev.belay.testing.StoredText;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Purges a database that a seeded random workload changes. */
class SlackPurgeTest {
  private static final String DELETED_TEXT = "deleted-";
  private static final String RETAINED_TEXT = "retained-";

  @TempDir Path directory;
  private final TreeMap<Long, String> textsBySeq = new TreeMap<>();

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void purgeRemovesCopiesThatSecureDeleteLeavesAndChangesNoRow(long seed) throws Exception {
    var random = new Random(seed);
    try (SqliteDatabase database = SqliteDatabase.open(directory)) {
      // Balancing then leaves copies of the rows that it moves, as SQLite 3.53 always does.
      setSecureDelete(database, "OFF");
      changeRows(database, random, 3_000, /* addsDeletedText= */ true);
      setSecureDelete(database, "ON");
      deleteMarkedRows(database);
    }
    assertThat(StoredText.findInFiles(directory, DELETED_TEXT)).isNotEmpty();

    try (SqliteDatabase database = SqliteDatabase.open(directory)) {
      // This fills the writer's cache with pages that have such copies.
      changeRows(database, random, 200, /* addsDeletedText= */ false);
      ContentPurge purge = database.startPurge();
      while (!purge.runStep().isFinished()) {
        changeRows(database, random, 20, /* addsDeletedText= */ false);
      }
      changeRows(database, random, 500, /* addsDeletedText= */ false);

      assertThat(StoredText.findInFiles(directory, DELETED_TEXT)).isEmpty();
      database.read(sql -> {
        assertThat(sql.queryList("PRAGMA integrity_check", RowCursor::readString))
            .containsExactly("ok");
        assertThat(
                sql.queryList(
                    "SELECT body FROM payloads ORDER BY seq",
                    row -> new String(row.readBytes(), UTF_8)))
            .containsExactlyElementsOf(textsBySeq.values());
        return true;
      });
    }
  }

  @Test
  void purgeWaitsForReaderOfOlderSnapshot() throws Exception {
    try (SqliteDatabase database = SqliteDatabase.open(directory)) {
      changeRows(database, new Random(3), 300, /* addsDeletedText= */ true);
      ContentPurge purge = database.startPurge();
      database.read(sql -> {
        sql.update("BEGIN");
        long rowCount = sql.queryLong("SELECT count(*) FROM payloads");
        deleteMarkedRows(database);
        for (int stepCount = 0; stepCount < 20; stepCount++) {
          assertThat(purge.runStep().percent()).isZero();
        }
        assertThat(sql.queryLong("SELECT count(*) FROM payloads")).isEqualTo(rowCount);
        return sql.update("COMMIT");
      });
      Polling.createConditionFactory().until(() -> purge.runStep().isFinished());
      assertThat(StoredText.findInFiles(directory, DELETED_TEXT)).isEmpty();
    }
  }

  @Test
  void purgeKeepsPointerMapsOfAutoVacuum() throws Exception {
    SqliteDatabase.open(directory).close();
    try (var connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
        var statement = connection.createStatement()) {
      statement.executeUpdate(
          """
          PRAGMA auto_vacuum = INCREMENTAL; VACUUM;
          CREATE TABLE freed (content BLOB); INSERT INTO freed VALUES (zeroblob(20000000)); DELETE FROM freed;
          """);
    }
    try (SqliteDatabase database = SqliteDatabase.open(directory)) {
      ContentPurge purge = database.startPurge();
      Polling.createConditionFactory().until(() -> purge.runStep().isFinished());
      List<String> results =
          database.read(sql -> sql.queryList("PRAGMA integrity_check", RowCursor::readString));
      assertThat(results).containsExactly("ok");
    }
  }

  @Test
  void pageThatMayBeOverflowPageIsNotChanged() {
    ByteBuffer page =
        ByteBuffer.allocate(512).put(0, (byte) 0x02).putChar(5, (char) 512).put(100, (byte) 1);
    assertThat(PageSlack.findDirtyRanges(page, 1_000))
        .containsExactly(new PageSlack.Range(12, 512));
    assertThat(PageSlack.findDirtyRanges(page, 1L << 25)).isEmpty();
    assertThat(PageSlack.findDirtyRanges(page.putChar(3, (char) 1), 1_000)).isEmpty();
  }

  /**
   * Changes a table and an index-organized table at random positions, in one commit. It only
   * inserts if {@code addsDeletedText}.
   */
  private void changeRows(
      SqliteDatabase database, Random random, int count, boolean addsDeletedText)
      throws SQLException {
    database.write(sql -> {
      for (int i = 0; i < count; i++) {
        long seq = random.nextLong(3_000);
        if (addsDeletedText && textsBySeq.containsKey(seq)) {
          continue;
        }
        sql.update("DELETE FROM payloads WHERE seq = ?", seq);
        String oldText = textsBySeq.remove(seq);
        if (oldText != null) {
          sql.update(
              "DELETE FROM order_keys WHERE destination = 'app' AND order_key = ?", toKey(oldText));
        }
        if (random.nextInt(5) > 0) {
          String word =
              (addsDeletedText && random.nextBoolean() ? DELETED_TEXT : RETAINED_TEXT) + seq + " ";
          String text =
              random.nextInt(1_000)
                  + " "
                  + word.repeat(random.nextInt(20) == 0 ? 900 : random.nextInt(3, 80));
          textsBySeq.put(seq, text);
          sql.update(
              "INSERT INTO payloads (seq, method, sha256, headers, body) VALUES (?, 'POST', x'', '', ?)",
              seq,
              text.getBytes(UTF_8));
          sql.update(
              "INSERT INTO order_keys (destination, order_key, updated_at) VALUES ('app', ?, 0)",
              toKey(text));
        }
      }
      return true;
    });
  }

  private static void setSecureDelete(SqliteDatabase database, String value) throws SQLException {
    database.write(sql -> {
      SchemaMigrator.executeScript(sql, "PRAGMA secure_delete = " + value);
      return true;
    });
  }

  private static String toKey(String text) {
    return text.substring(0, 30);
  }

  private void deleteMarkedRows(SqliteDatabase database) throws SQLException {
    textsBySeq.values().removeIf(text -> text.contains(DELETED_TEXT));
    database.write(sql ->
        sql.update("DELETE FROM payloads WHERE instr(CAST(body AS TEXT), ?)", DELETED_TEXT)
            + sql.update("DELETE FROM order_keys WHERE instr(order_key, ?)", DELETED_TEXT));
  }
}
