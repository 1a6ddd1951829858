package dev.belay.bench;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Steps a node's wall clock with libfaketime. Its monotonic clock is not changed. */
final class ClockFaults {
  private static final String OFFSET_FILE = "clock-offset";

  /** libfaketime reads the offset file once a second. */
  private static final Duration STEP_DELAY = ofMillis(1_500);

  private ClockFaults() {}

  static Optional<Path> findLibfaketime() {
    return Stream.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib", "local/lib")
        .map(directory -> Path.of("/usr", directory, "faketime/libfaketimeMT.so.1"))
        .filter(Files::exists)
        .findFirst();
  }

  /** Returns the variables that make a process read its clock offset from its working directory. */
  static Map<String, String> createFaketimeVariables() {
    return Map.of(
        "LD_PRELOAD", findLibfaketime().orElseThrow().toString(),
        "FAKETIME_TIMESTAMP_FILE", OFFSET_FILE,
        "FAKETIME_CACHE_DURATION", "0",
        "FAKETIME_DONT_FAKE_MONOTONIC", "1",
        // Otherwise the JVM's timed waits return at once.
        "FAKETIME_FORCE_MONOTONIC_FIX", "0",
        "NO_FAKE_STAT", "1");
  }

  /**
   * Steps one node's clock forward and then back. The final offset stays until that node's next
   * step. With PostgreSQL the node's clock must have no effect, so a step may exceed {@code
   * max-age}. With SQLite it is the only clock, so a step stays below {@code max-age}.
   */
  static void stepClock(FaultRunDeployment deployment) throws Exception {
    FaultRunNode node = deployment.selectRandomNode();
    Path directory = node.getDirectory();
    Duration step =
        deployment.random.nextBoolean() ? ofHours(1) : ofDays(deployment.usesPostgres() ? 4 : 1);
    writeClockOffset(directory, step);
    Thread.sleep(STEP_DELAY);
    // The events sent next are waiting for a retry, or are blocked behind their keys, when the
    // clock steps back.
    deployment.orders.setResponder(_ -> 500);
    String id = deployment.orders.sendSmallEvent();
    deployment.orders.sendEvents(16);
    if (!deployment.usesPostgres()) {
      Instant receivedAt =
          Instant.parse(
              node.get("/events/" + id).assertOkAndParseJson().path("received_at").asString());
      assertThat(receivedAt)
          .as("the node's clock after a step of %s", step)
          .isAfter(Instant.now().plus(step.dividedBy(2)));
    }
    writeClockOffset(directory, deployment.random.nextBoolean() ? Duration.ZERO : step.negated());
    Thread.sleep(STEP_DELAY);
    deployment.orders.setResponder(FaultRunDeployment.FLAKY_RESPONDER);
    deployment.waitUntilOrdersDrained();
  }

  /**
   * Deletes the shared memory files that libfaketime leaves behind. They would make a later process
   * with the same {@code pid} fail.
   */
  static void deleteSharedMemory(long pid) {
    try {
      Files.deleteIfExists(Path.of("/dev/shm/faketime_shm_" + pid));
      Files.deleteIfExists(Path.of("/dev/shm/sem.faketime_sem_" + pid));
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  static void writeClockOffset(Path directory, Duration offset) throws IOException {
    Path temporaryFile =
        Files.writeString(
            directory.resolve(OFFSET_FILE + ".tmp"), "%+d\n".formatted(offset.toSeconds()));
    Files.move(temporaryFile, directory.resolve(OFFSET_FILE), StandardCopyOption.ATOMIC_MOVE);
  }
}
