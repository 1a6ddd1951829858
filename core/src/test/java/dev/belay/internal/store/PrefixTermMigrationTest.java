package dev.belay.internal.store;

import static dev.belay.internal.store.ReasonCodeMigrationTest.buildFormat7Script;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.SchemaMigrator;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.internal.store.sqlite.SqliteDialect;
import dev.belay.internal.store.sqlite.SqliteEventIndex;
import dev.belay.model.operations.SearchFilter;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Before format 12, SQLite's index had only the last 64 characters of a value. */
class PrefixTermMigrationTest {
  @Test
  void prefixOfLongKeyFindsBlockThatWasIndexedEarlier(@TempDir Path directory) throws SQLException {
    String key = "arn:" + "0".repeat(90);
    SqlConnection sql =
        SqliteDatabase.connect(directory.resolve("belay.db"), new SqliteDialect(), false);
    try (var _ = sql.getConnection()) {
      SchemaMigrator.executeScript(
          sql,
          buildFormat7Script("sqlite").replace("belay.", "")
              + """
              INSERT INTO events (seq, salt, source, key, received_at, size, unrouted) VALUES (1, 7, 'in', '%s', 5, 0, 0);
              INSERT INTO blocks VALUES (0, 5, 5);
              INSERT INTO block_terms VALUES (0, '%s');
              """
                  .formatted(key, key.substring(30)));
      SchemaMigrator.applyToSqlite(sql);

      assertThat(findFirstCandidateSeq(sql, "arn:0")).isZero();
      assertThat(findFirstCandidateSeq(sql, "urn:0")).isEqualTo(2048);
    }
  }

  private static long findFirstCandidateSeq(SqlConnection sql, String keyPrefix)
      throws SQLException {
    return new SqliteEventIndex()
        .findCandidateRanges(sql, SearchFilter.builder().keyPrefix(keyPrefix).build())
        .getFirst()
        .firstSeq();
  }
}
