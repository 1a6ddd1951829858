package dev.belay.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.cli.client.CommandException;
import dev.belay.internal.crypto.SecretFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Writes the initial configuration file, with a newly generated secret. */
public final class DefaultConfigWriter {
  /** The name of the source in the initial configuration that works without editing. */
  public static final String TEST_SOURCE = "test";

  private DefaultConfigWriter() {}

  public static void writeConfig(Path file) {
    try (InputStream template =
        requireNonNull(DefaultConfigWriter.class.getResourceAsStream("starter.yaml"))) {
      String text =
          new String(template.readAllBytes(), UTF_8)
              .replace("FRESH_SECRET", "test_" + SecretFiles.generateSecret());
      SecretFiles.createOwnerOnlyFile(file, out -> out.write(text.getBytes(UTF_8)));
    } catch (IOException exception) {
      throw CommandException.ofFailure(
          "could not create %s: %s. Run this in a writable directory, or specify a file with --config."
              .formatted(file, CommandException.describeCause(exception)));
    }
  }
}
