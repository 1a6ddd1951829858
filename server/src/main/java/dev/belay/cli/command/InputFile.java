package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CommandContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a command's {@code FILE} argument, where {@code -} is standard input. */
final class InputFile {
  private InputFile() {}

  static boolean isStandardInput(Path file) {
    return file.toString().equals("-");
  }

  /** Returns a path that names {@code file} in messages, and that has its directory. */
  static Path toOrigin(Path file) {
    return isStandardInput(file) ? Path.of("standard input") : file;
  }

  /** {@code maxBytes} is a whole number of megabytes. */
  static byte[] readBytes(CommandContext context, Path file, int maxBytes) {
    try (InputStream input = openStream(context, file)) {
      return readBytes(input, file, maxBytes);
    } catch (IOException exception) {
      throw createReadException(file, exception);
    }
  }

  static byte[] readBytes(InputStream input, Path file, int maxBytes) throws IOException {
    byte[] bytes = input.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw CommandException.ofUsageError(
          "%s is over the limit of %d MB.".formatted(toOrigin(file), maxBytes >> 20));
    }
    return bytes;
  }

  static InputStream openStream(CommandContext context, Path file) throws IOException {
    return isStandardInput(file) ? context.in() : Files.newInputStream(file);
  }

  static CommandException createReadException(Path file, IOException exception) {
    return CommandException.ofUsageError(
        "cannot read %s: %s.".formatted(toOrigin(file), CommandException.describeCause(exception)));
  }
}
