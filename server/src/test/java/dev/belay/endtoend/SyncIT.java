package dev.belay.endtoend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Traces the server's system calls to verify that each event is synced to disk before its response.
 * Killing the process cannot detect a missing fsync.
 */
class SyncIT {
  private static final int EVENT_COUNT = 30;

  @Test
  void eachEventIsWrittenAndSyncedBeforeItsResponse(@TempDir Path directory) throws IOException {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(pathEntry -> Files.isExecutable(Path.of(pathEntry, "strace"))),
        "strace is not installed");
    Path traceFile = directory.resolve("trace");
    try (var receiver = new RecordingHttpServer()) {
      TestConfig.writeConfig(directory, TestConfig.createYaml(receiver));
      BelayProcess.runCommand(directory, "--version").assertSuccess();
      try (var tracedServer =
          new BelayProcess(
              directory,
              TestConfig.ENV,
              List.of(
                  "strace",
                  "-f",
                  "--seccomp-bpf",
                  "-y",
                  "-s",
                  "65536",
                  "-e",
                  "trace=pwrite64,fsync,fdatasync,write,writev",
                  "-o",
                  traceFile.toString(),
                  BelayProcess.LAUNCHER.toString(),
                  "serve"))) {
        try {
          GatewayClient client = tracedServer.awaitReady();
          IntStream.range(0, EVENT_COUNT)
              .forEach(eventNumber -> client.ingestEvent("evt_" + eventNumber + "_traced"));
        } finally {
          ProcessHandle.of(tracedServer.getPid())
              .orElseThrow()
              .children()
              .forEach(ProcessHandle::destroyForcibly);
        }
        tracedServer.awaitExit();
      }
    }
    assertThat(extractWriteSyncResponseSequence(Files.readAllLines(traceFile, ISO_8859_1)))
        .isEqualTo("written synced responded ".repeat(EVENT_COUNT));
  }

  /**
   * Returns the order of these steps for each event: its first WAL write, the completion of the
   * next sync, and its response.
   */
  private static String extractWriteSyncResponseSequence(List<String> systemCalls) {
    var steps = new StringBuilder();
    int eventNumber = 0;
    String state = "";
    for (String systemCall : systemCalls) {
      if (systemCall.contains("HTTP/1.1 200")) {
        steps.append("responded ");
        state = "";
        eventNumber++;
      } else if (state.isEmpty()
          && systemCall.contains("belay.db-wal")
          && systemCall.contains("evt_" + eventNumber + "_traced")) {
        steps.append("written ");
        state = "written";
      } else if (state.equals("written")
          && systemCall.matches("\\d+ +f(data)?sync\\(.*belay.db-wal.*")) {
        state = "syncing";
      }
      if (state.equals("syncing") && systemCall.matches("\\d+ +(<... )?f(data)?sync.* = 0")) {
        steps.append("synced ");
        state = "synced";
      }
    }
    return steps.toString();
  }
}
