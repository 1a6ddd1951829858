package dev.belay.internal.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  /** Exits with status 0 if it can lock the data directory in its argument. */
  static final class LockingProcess {
    static void main(String[] arguments) {
      DataDirectory.acquire(Path.of(arguments[0])).close();
    }
  }

  @Test
  void rejectedAttemptInSameProcessDoesNotReleaseLock(@TempDir Path path) throws Exception {
    try (var _ = DataDirectory.acquire(path)) {
      assertThatThrownBy(() -> DataDirectory.acquire(path.resolve(".")))
          .hasMessageContaining("Another Belay is using");

      assertThat(canLockInOtherProcess(path)).isFalse();
    }
    assertThat(canLockInOtherProcess(path)).isTrue();
  }

  private static boolean canLockInOtherProcess(Path path) throws Exception {
    return new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                LockingProcess.class.getName(),
                path.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }
}
