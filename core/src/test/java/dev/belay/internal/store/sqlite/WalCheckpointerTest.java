package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.SqlCallback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WalCheckpointerTest {
  private static final int PAGE_BYTES = 8192;

  @TempDir Path directory;

  @Test
  void walIsCheckpointedOnlyAboveThresholdAndThenReused() throws IOException, SQLException {
    Path file = directory.resolve("belay.db");
    Path walFile = directory.resolve("belay.db-wal");
    long halfThresholdBytes = (WalCheckpointer.MIN_PAGE_COUNT / 2L + 10) * PAGE_BYTES;
    SqlCallback<Integer> insertHalfThreshold =
        sql ->
            sql.update(
                "INSERT INTO log_digest_key (secret) VALUES (zeroblob(?))", halfThresholdBytes);
    try (var database = SqliteDatabase.open(directory);
        var pageFile = new PageFile(file);
        var checkpointer =
            new WalCheckpointer(
                SqliteDatabase.connect(file, new SqliteDialect(), false), pageFile, database)) {
      database.write(insertHalfThreshold);
      checkpointer.checkpointIfNeeded();
      assertThat(Files.size(file)).isLessThan(halfThresholdBytes);

      database.write(insertHalfThreshold);
      checkpointer.checkpointIfNeeded();
      assertThat(Files.size(file)).isGreaterThan(2 * halfThresholdBytes);

      long walBytes = Files.size(walFile);
      database.write(insertHalfThreshold);
      assertThat(Files.size(walFile)).isEqualTo(walBytes);
    }
  }
}
