package dev.belay.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DebouncedFileWatcherTest {
  @TempDir Path directory;
  private Path file;
  private DebouncedFileWatcher watcher;

  @BeforeEach
  void createWatcher() throws IOException {
    file = Files.writeString(directory.resolve("belay.yaml"), "one");
    watcher = new DebouncedFileWatcher(file);
  }

  @Test
  void changeIsReportedOnceAfterContentIsStable() throws IOException {
    assertThat(countPollsUntilChange()).isEmpty();
    Files.writeString(file, "two");

    assertThat(countPollsUntilChange()).hasValue(DebouncedFileWatcher.REQUIRED_STABLE_POLLS);
    assertThat(countPollsUntilChange()).isEmpty();
  }

  @Test
  void partiallyWrittenFileIsNotReported() throws IOException {
    for (String partialContent : List.of("", "t", "tw")) {
      Files.writeString(file, partialContent);
      for (int pollNumber = 1;
          pollNumber < DebouncedFileWatcher.REQUIRED_STABLE_POLLS;
          pollNumber++) {
        assertThat(watcher.pollForChange()).isFalse();
      }
    }
  }

  @Test
  void replacedSymlinkIsReported() throws IOException {
    Path link =
        Files.createSymbolicLink(
            directory.resolve("link"), Files.writeString(directory.resolve("next"), "two"));
    Files.move(link, file, StandardCopyOption.ATOMIC_MOVE);

    assertThat(countPollsUntilChange()).isPresent();
    assertThat(watcher.confirmUnchangedOrReset()).isTrue();
  }

  @Test
  void deletedFileIsEmptyAndRecreatedFileIsReported() throws IOException {
    Files.delete(file);
    assertThat(countPollsUntilChange()).isPresent();
    assertThat(watcher.isStableContentEmpty()).isTrue();

    Files.writeString(file, "one");
    assertThat(countPollsUntilChange()).isPresent();
    assertThat(watcher.isStableContentEmpty()).isFalse();
  }

  @Test
  void writeDuringReloadRestartsDebounce() throws IOException {
    Files.writeString(file, "two");
    assertThat(countPollsUntilChange()).isPresent();
    Files.writeString(file, "t");
    assertThat(watcher.confirmUnchangedOrReset()).isFalse();

    Files.writeString(file, "two");
    assertThat(countPollsUntilChange()).hasValue(DebouncedFileWatcher.REQUIRED_STABLE_POLLS);
  }

  @Test
  void deletionDuringReloadIsReported() throws IOException {
    Files.delete(file);
    assertThat(watcher.confirmUnchangedOrReset()).isFalse();

    assertThat(countPollsUntilChange()).isPresent();
    assertThat(watcher.isStableContentEmpty()).isTrue();
  }

  private OptionalInt countPollsUntilChange() {
    return IntStream.rangeClosed(1, 20).filter(_ -> watcher.pollForChange()).findFirst();
  }
}
