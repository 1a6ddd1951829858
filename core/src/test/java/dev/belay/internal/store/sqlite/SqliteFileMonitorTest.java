package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteFileMonitorTest {
  private static final FileTime EARLIER_TIME = FileTime.fromMillis(1_000_000);

  @TempDir Path directory;
  private Path walFile;
  private SqliteFileMonitor monitor;
  private long nowNanos;

  @BeforeEach
  void createMonitor() throws IOException, SQLException {
    walFile = Files.writeString(directory.resolve("belay.db-wal"), "log");
    monitor =
        new SqliteFileMonitor(
            Files.writeString(directory.resolve("belay.db"), "pages"), walFile, () -> nowNanos);
    Files.setLastModifiedTime(directory, EARLIER_TIME);
    monitor.checkDirectory();
  }

  @Test
  void deletionLongAfterLastDirectoryChangeIsDetected() throws IOException, SQLException {
    nowNanos += SqliteFileMonitor.TIMESTAMP_RESOLUTION.toNanos() + 1;
    monitor.checkDirectory();

    Files.delete(walFile);

    assertThatThrownBy(monitor::checkDirectory).hasMessageContaining("belay.db-wal was deleted");
  }

  @Test
  void deletionWithUnchangedDirectoryTimestampIsDetected() throws IOException {
    Files.delete(walFile);
    Files.setLastModifiedTime(directory, EARLIER_TIME);
    nowNanos += SqliteFileMonitor.TIMESTAMP_RESOLUTION.toNanos() + 1;

    assertThatThrownBy(monitor::checkDirectory).hasMessageContaining("belay.db-wal was deleted");
  }
}
