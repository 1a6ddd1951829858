package dev.belay.testing.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import dev.belay.testing.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.json.JsonMapper;

/**
 * A child JVM that resumes the destination and delivers with the real transport, but never passes
 * the server's confirmation to the engine. It is thus always between send and commit when it is
 * killed.
 */
final class UncommittedSendProcess {
  private static final String CONFIRMED_LINE = "The server confirmed the message.";
  private static final int SIGKILL_EXIT_STATUS = 137;

  private UncommittedSendProcess() {}

  /** Starts the process, and kills it with SIGKILL once the server has confirmed a message. */
  static void runAndKill(Path dataDirectory, DestinationSettings settings, Path logFile)
      throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                // A killed JVM does not delete its temporary files.
                "-Djava.io.tmpdir=" + logFile.getParent(),
                UncommittedSendProcess.class.getName(),
                dataDirectory.toString(),
                JsonMapper.shared().writeValueAsString(settings))
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile());
    builder.environment().clear();
    builder.environment().putAll(settings.environment());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.start();
    try {
      Polling.createConditionFactory()
          .failFast(() -> assertThat(process.isAlive()).as(readLog(logFile)).isTrue())
          .untilAsserted(() -> assertThat(readLog(logFile)).contains(CONFIRMED_LINE));
    } finally {
      process.destroyForcibly().waitFor();
    }
    assertThat(process.exitValue()).isEqualTo(SIGKILL_EXIT_STATUS);
  }

  /** Takes the data directory and the settings as JSON. Halts if the parent process exits. */
  public static void main(String[] arguments) throws Exception {
    try (var clock = new OffsetClockScheduler();
        var node =
            new ConformanceNode(
                Path.of(arguments[0]),
                JsonMapper.shared().readValue(arguments[1], DestinationSettings.class),
                clock,
                ConfirmationDroppingTransport::new)) {
      node.getOperations().resume(ConformanceNode.DESTINATION_NAME);
      System.in.transferTo(System.out);
      Runtime.getRuntime().halt(1);
    }
  }

  private static String readLog(Path logFile) throws IOException {
    return new String(Files.readAllBytes(logFile), UTF_8);
  }

  private record ConfirmationDroppingTransport(Transport delegate) implements Transport {
    @Override
    public String getTypeName() {
      return delegate.getTypeName();
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      return delegate
          .send(destination, message)
          .thenCompose(result -> {
            boolean isConfirmed = result instanceof AttemptResult.Accepted;
            System.out.println(isConfirmed ? CONFIRMED_LINE : result.describe());
            return isConfirmed
                ? new CompletableFuture<>()
                : CompletableFuture.completedFuture(result);
          });
    }
  }
}
