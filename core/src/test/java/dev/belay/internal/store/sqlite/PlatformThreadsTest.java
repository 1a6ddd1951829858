package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlatformThreadsTest {
  @Test
  void readFromVirtualThreadRunsOnPlatformThread(@TempDir Path directory) throws Exception {
    try (var database = SqliteDatabase.open(directory);
        var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(
              executor.submit(() -> database.read(_ -> Thread.currentThread().isVirtual())).get())
          .isFalse();
      assertThatThrownBy(() ->
              executor
                  .submit(() -> database.read(sql -> sql.queryLong("SELECT * FROM missing")))
                  .get())
          .hasCauseInstanceOf(SQLException.class);
    }
  }

  @Test
  void callFromPlatformThreadRunsOnSameThread() throws SQLException {
    assertThat(PlatformThreads.call(Thread::currentThread)).isSameAs(Thread.currentThread());
  }
}
