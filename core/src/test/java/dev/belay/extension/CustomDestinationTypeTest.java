package dev.belay.extension;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.config.ConfigException;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Request;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.ConfigSection;
import dev.belay.spi.Destination;
import dev.belay.spi.DestinationType;
import dev.belay.spi.Target;
import dev.belay.spi.Transport;
import dev.belay.spi.TransportContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that code outside Belay can add a destination type, using only public types. The example
 * type appends each event to a file.
 */
class CustomDestinationTypeTest {
  record FileTarget(Path path) implements Target {
    @Override
    public String getTypeName() {
      return "file";
    }

    @Override
    public String describe() {
      return path.toString();
    }
  }

  static final class FileDestinationType implements DestinationType<FileTarget> {
    @Override
    public String getName() {
      return "file";
    }

    @Override
    public Optional<FileTarget> parseTarget(ConfigSection destination) {
      return destination
          .get("file")
          .parseAs(text -> Optional.of(Path.of(text)).filter(Path::isAbsolute), "an absolute path")
          .map(FileTarget::new);
    }

    @Override
    public Optional<Transport> createTransport(TransportContext context) {
      return Optional.of(new FileTransport());
    }
  }

  static final class FileTransport implements Transport {
    @Override
    public String getTypeName() {
      return "file";
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      // This method must not block, so the write runs on a virtual thread.
      return CompletableFuture.supplyAsync(
          () -> appendLine((FileTarget) destination.target(), message.text()),
          Thread::startVirtualThread);
    }

    private static AttemptResult appendLine(FileTarget target, String line) {
      try {
        Files.write(target.path(), List.of(line), CREATE, APPEND);
        return AttemptResult.Accepted.fromHandler(null);
      } catch (IOException exception) {
        return new AttemptResult.Unreachable(exception.toString());
      }
    }
  }

  @TempDir Path directory;

  private BelayBuilder createBuilder(Path file) {
    return Belay.builder()
        .destinationType(new FileDestinationType())
        .set("database", directory.resolve("data"))
        .source("shop", options -> options.provider("none").to("archive"))
        .destination("archive", options -> options.set("file", file));
  }

  @Test
  void eventIsDeliveredToCustomType() {
    Path file = directory.resolve("events.ndjson");
    try (Belay belay = createBuilder(file).start()) {
      belay.receive(
          "shop", new Request("POST", null, Headers.NONE, "{}".getBytes(UTF_8), "127.0.0.1"));

      waitUntilAsserted(() -> assertThat(file).hasContent("{}"));
    }
  }

  @Test
  void invalidSettingIsReportedWithItsPath() {
    assertThatThrownBy(createBuilder(Path.of("relative"))::build)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("destinations.archive.file must be an absolute path.");
  }
}
