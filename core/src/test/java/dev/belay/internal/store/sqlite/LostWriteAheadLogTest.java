package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.internal.store.SqliteBelayFactory;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Simulates a crash by copying the directory of an open database. */
class LostWriteAheadLogTest {
  @TempDir Path originalDirectory;
  @TempDir Path crashedDirectory;
  @TempDir Path scratchDirectory;
  private Path walFile;

  @BeforeEach
  void simulateCrashWithTwoOfThreeEventsOnlyInWal() throws IOException {
    walFile = crashedDirectory.resolve("belay.db-wal");
    try (Belay belay = buildBelay(originalDirectory)) {
      sendEvent(belay);
      belay.operations().backup(scratchDirectory.resolve("backup.db"));
    }
    try (Belay belay = buildBelay(originalDirectory)) {
      sendEvent(belay);
      sendEvent(belay);
      copyOpenDirectory();
    }
  }

  @Test
  void missingWalFailsEveryStartUntilRestored() throws IOException {
    Path movedWalFile = Files.move(walFile, scratchDirectory.resolve("moved"));

    for (int startAttempt = 0; startAttempt < 2; startAttempt++) {
      assertThatThrownBy(() -> buildBelay(crashedDirectory))
          .hasMessageContainingAll(
              "belay.db-wal is missing", "up to 2 acknowledged events", "last-event");
    }
    Files.move(movedWalFile, walFile);
    assertThat(countEvents(crashedDirectory)).isEqualTo(3);
  }

  @Test
  void truncatedWalFailsStartUntilRestored() throws IOException {
    byte[] completeWal = Files.readAllBytes(walFile);
    Files.write(walFile, Arrays.copyOf(completeWal, completeWal.length - 1));

    assertThatThrownBy(() -> buildBelay(crashedDirectory))
        .hasMessageContaining("up to 1 acknowledged");
    Files.write(walFile, completeWal);
    assertThat(countEvents(crashedDirectory)).isEqualTo(3);
  }

  @Test
  void deletingLastEventFileAllowsStartWithoutWal() throws IOException {
    Files.delete(walFile);
    Files.delete(crashedDirectory.resolve("last-event"));

    assertThat(countEvents(crashedDirectory)).isEqualTo(1);
  }

  @Test
  void walCheckpointedByAnotherProgramIsNotReportedAsLoss() throws SQLException {
    checkpointWal();

    assertThat(countEvents(crashedDirectory)).isEqualTo(3);
  }

  @Test
  void deletionOfNewestEventsIsNotReportedAsLoss() throws IOException, SQLException {
    try (var database = SqliteDatabase.open(originalDirectory)) {
      database.write(sql -> sql.queryLong("SELECT 1"));
      database.write(sql -> sql.update("DELETE FROM events WHERE seq > 1"));
      copyOpenDirectory();
    }
    checkpointWal();

    assertThat(countEvents(crashedDirectory)).isEqualTo(1);
  }

  @Test
  void olderBackupOpensAfterCrashOrCleanStop() throws IOException {
    Path backup = scratchDirectory.resolve("backup.db");
    Files.delete(crashedDirectory.resolve("belay.db"));
    BackupRestorer.restoreBackup(backup, null, crashedDirectory);
    Files.copy(backup, originalDirectory.resolve("belay.db"), StandardCopyOption.REPLACE_EXISTING);

    assertThat(countEvents(crashedDirectory)).isEqualTo(1);
    assertThat(countEvents(originalDirectory)).isEqualTo(1);
  }

  private void checkpointWal() throws SQLException {
    try (var connection =
            DriverManager.getConnection("jdbc:sqlite:" + crashedDirectory.resolve("belay.db"));
        var statement = connection.createStatement()) {
      statement.execute("SELECT count(*) FROM events");
    }
    assertThat(walFile).doesNotExist();
  }

  private void copyOpenDirectory() throws IOException {
    try (Stream<Path> files = Files.list(originalDirectory)) {
      for (Path file : files.toList()) {
        Files.copy(
            file,
            crashedDirectory.resolve(file.getFileName()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /** The instance is not started, so only the test writes. */
  private static Belay buildBelay(Path directory) {
    return SqliteBelayFactory.createBuilder(directory).build();
  }

  private static void sendEvent(Belay belay) {
    assertThat(SqliteBelayFactory.sendEvent(belay)).isEqualTo(200);
  }

  private static int countEvents(Path directory) {
    try (Belay belay = buildBelay(directory)) {
      return belay.operations().searchEvents(SearchFilter.ANY, PageRequest.first(10)).data().size();
    }
  }
}
