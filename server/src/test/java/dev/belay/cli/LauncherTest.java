package dev.belay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherTest {
  @TempDir Path directory;

  @Test
  void cdsArchiveNameChangesOnlyWhenJarChanges() throws Exception {
    // This fake ls prints different output on each run, because the real ls changes its date format
    // once a file is six months old.
    writeScript("ls", "echo $$");
    writeScript("java", "exit 0");
    Path jar = Files.writeString(directory.resolve("belay.jar"), "one");

    assertThat(countArchivesAfterLaunch(jar)).isEqualTo(1);
    assertThat(countArchivesAfterLaunch(jar)).isEqualTo(1);

    Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
    assertThat(countArchivesAfterLaunch(jar)).isEqualTo(2);
  }

  private void writeScript(String name, String command) throws IOException {
    Path script = Files.createDirectories(directory.resolve("bin")).resolve(name);
    Files.writeString(script, "#!/bin/sh\n" + command + "\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
  }

  private long countArchivesAfterLaunch(Path jar) throws IOException, InterruptedException {
    Path cacheDirectory = directory.resolve("cache");
    var launcher = new ProcessBuilder("sh", "../dist/bin/belay", "--version");
    launcher
        .environment()
        .putAll(
            Map.of(
                "PATH", directory.resolve("bin") + ":" + System.getenv("PATH"),
                "JAVA_HOME", directory.toString(),
                "BELAY_JAR", jar.toString(),
                "BELAY_CACHE", cacheDirectory.toString()));
    assertThat(launcher.start().waitFor()).isZero();
    try (var archives = Files.list(cacheDirectory)) {
      return archives.count();
    }
  }
}
