package dev.belay.internal.store.sqlite;

import static dev.belay.internal.store.SqliteBelayFactory.sendEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.internal.store.SqliteBelayFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LostDatabaseFileTest {
  @TempDir Path directory;

  private Belay startBelay() {
    return SqliteBelayFactory.createBuilder(directory).start();
  }

  private void damageFile(String fileName, String damageKind) throws IOException {
    Path file = directory.resolve(fileName);
    switch (damageKind) {
      case "deleted" -> Files.delete(file);
      case "emptied" -> Files.write(file, new byte[0]);
      default ->
          Files.move(
              Files.copy(file, directory.resolve("copy")),
              file,
              StandardCopyOption.REPLACE_EXISTING);
    }
  }

  @ParameterizedTest
  @CsvSource({"deleted, is missing", "emptied, is empty"})
  void lostDatabaseFileFailsEveryStartAndPreservesWal(String damageKind, String expectedMessage)
      throws IOException {
    SqliteDatabase.open(directory).close();
    Path walFile = Files.writeString(directory.resolve("belay.db-wal"), "log");
    damageFile("belay.db", damageKind);

    for (int startAttempt = 0; startAttempt < 2; startAttempt++) {
      assertThatThrownBy(this::startBelay)
          .hasMessageContainingAll("belay.db", expectedMessage, "belay restore");
    }
    assertThat(walFile).hasContent("log");
  }

  @Test
  void databaseFileWithoutTablesFailsStart() throws Exception {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("belay.db"));
        Statement statement = connection.createStatement()) {
      statement.execute("PRAGMA journal_mode = WAL");
    }
    assertThatThrownBy(this::startBelay).hasMessageContaining("has no tables");
  }

  @Test
  void interruptedFirstStartResumes() throws IOException {
    Files.writeString(directory.resolve("admin-token"), "provisioned beforehand");
    try (var dataDirectory = DataDirectory.acquire(directory)) {
      dataDirectory.prepareDatabaseFile();
    }
    try (Belay belay = startBelay()) {
      assertThat(sendEvent(belay)).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "belay.db, deleted",
    "belay.db, emptied",
    "belay.db, replaced",
    "belay.db-wal, deleted",
    "belay.db-wal, replaced"
  })
  void fileLostWhileServingFailsIngestionAndReadiness(String fileName, String damageKind)
      throws IOException {
    try (Belay belay = startBelay()) {
      belay.operations().pause("app");
      assertThat(sendEvent(belay)).isEqualTo(200);
      damageFile(fileName, damageKind);

      assertThat(sendEvent(belay)).isEqualTo(503);
      assertThat(belay.unready().orElseThrow()).contains(fileName + " was " + damageKind);
    }
  }
}
