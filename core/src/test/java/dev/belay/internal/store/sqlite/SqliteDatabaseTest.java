package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.SqlCallback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteDatabaseTest {
  @TempDir Path tempDirectory;

  @Test
  void commitsAreSyncedAndWalIsReadableOnlyByOwner() throws Exception {
    Path directory = tempDirectory.resolve("my data?#é");
    try (var database = SqliteDatabase.open(directory)) {
      long synchronousMode = database.write(sql -> sql.queryLong("PRAGMA synchronous"));
      assertThat(synchronousMode).as("FULL").isEqualTo(2);
      assertThat(Files.getPosixFilePermissions(directory.resolve("belay.db-wal")))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void dataDirectoryCannotBeOpenedTwice() {
    var firstDatabase = SqliteDatabase.open(tempDirectory);
    assertThatThrownBy(() -> SqliteDatabase.open(tempDirectory))
        .hasMessageStartingWith("Another Belay is using");
    firstDatabase.close();
    SqliteDatabase.open(tempDirectory).close();
  }

  @Test
  void databaseWithNewerFormatIsRejected() throws SQLException {
    try (var database = SqliteDatabase.open(tempDirectory)) {
      database.write(sql -> sql.update("INSERT INTO migrations VALUES (999)"));
    }
    assertThatThrownBy(() -> SqliteDatabase.open(tempDirectory))
        .hasMessageContaining("format 999, which a newer Belay wrote");
  }

  @Test
  void writesSucceedAfterDiskSpaceIsFreed() throws SQLException {
    try (var database = SqliteDatabase.open(tempDirectory)) {
      SqlCallback<Integer> insertLargeRow =
          sql ->
              sql.update("INSERT INTO notes (seq, at, text) VALUES (1, 1, ?)", "x".repeat(100_000));
      database.write(sql -> sql.queryLong("PRAGMA max_page_count = 1"));
      assertThatThrownBy(() -> database.write(insertLargeRow))
          .isInstanceOfSatisfying(
              SQLException.class,
              exception ->
                  assertThat(database.classifyFailure(exception))
                      .isEqualTo(Database.FailureCategory.DATABASE));
      database.write(sql -> sql.queryLong("PRAGMA max_page_count = 1000000"));
      assertThat(database.write(insertLargeRow)).isEqualTo(1);
    }
  }
}
