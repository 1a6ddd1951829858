package dev.belay.harness;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A child process that runs the packaged jar through the launcher script, as a user does. */
public final class BelayProcess implements AutoCloseable {
  public static final Path LAUNCHER = Path.of("../belay").toAbsolutePath().normalize();

  private static final Pattern READY_LINE_PATTERN =
      Pattern.compile("(?m)^Belay is ready: webhooks on (\\S+)/in/, admin on (\\S+)\n");

  private final Process process;
  private final Path stdoutFile;
  private final Path stderrFile;

  /** Starts {@code command} in {@code directory}, and redirects its output to files there. */
  public BelayProcess(Path directory, Map<String, String> env, List<String> command) {
    try {
      stdoutFile = Files.createTempFile(directory, "out", ".log");
      stderrFile = Files.createTempFile(directory, "err", ".log");
      var builder =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectOutput(stdoutFile.toFile())
              .redirectError(stderrFile.toFile());
      builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT.*|BELAY_.*"));
      builder.environment().put("LC_ALL", "C");
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      builder.environment().putAll(env);
      process = builder.start();
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /** Starts {@code belay serve} with the belay.yaml in {@code directory}. */
  public static BelayProcess startServer(Path directory) {
    return new BelayProcess(directory, TestConfig.ENV, List.of(LAUNCHER.toString(), "serve"));
  }

  /** Runs {@code belay} with {@code args}, and waits for it to exit. */
  public static CommandResult runCommand(Path directory, String... args) {
    List<String> command = Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(args)).toList();
    return new BelayProcess(directory, TestConfig.ENV, command).awaitExit();
  }

  public GatewayClient awaitReady() {
    createConditionFactory()
        .until(() -> !process.isAlive() || READY_LINE_PATTERN.matcher(readFile(stdoutFile)).find());
    Matcher matcher = READY_LINE_PATTERN.matcher(readFile(stdoutFile));
    assertThat(matcher.find()).as(readOutput()).isTrue();
    return new GatewayClient(matcher.group(1), matcher.group(2));
  }

  public void awaitOutput(String text) {
    createConditionFactory().untilAsserted(() -> assertThat(readOutput()).contains(text));
  }

  public CommandResult awaitExit() {
    try {
      createConditionFactory().until(() -> !process.isAlive());
      return new CommandResult(process.exitValue(), readFile(stdoutFile), readFile(stderrFile));
    } finally {
      close();
    }
  }

  public String readOutput() {
    return readFile(stdoutFile) + readFile(stderrFile);
  }

  /** Completes with the exit code when the process ends. */
  public CompletableFuture<Integer> onExit() {
    return process.onExit().thenApply(Process::exitValue);
  }

  /** Returns the last {@code byteCount} bytes of standard output, and of standard error. */
  public String readOutputTail(int byteCount) {
    return readTail(stdoutFile, byteCount) + readTail(stderrFile, byteCount);
  }

  public long getPid() {
    return process.pid();
  }

  /** Sends SIGTERM. */
  public void terminate() {
    process.destroy();
  }

  /** Sends a signal by its name, such as STOP. */
  public void sendSignal(String name) {
    try {
      new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
          .start()
          .onExit()
          .join();
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /** Sends SIGKILL, and waits for the process to exit. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static String readTail(Path file, int byteCount) {
    try (var in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, Files.size(file) - byteCount));
      return new String(in.readNBytes(byteCount), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  private static String readFile(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
