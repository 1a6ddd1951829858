package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.internal.event.EventExportReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Path;

/** Tells an export from a body in the {@code FILE} argument of {@code belay send}. */
final class ExportDetector {
  /** Leaves room for the other fields of the event that is read to detect the format. */
  private static final int MAX_LOOKAHEAD_BYTES = EventExportReader.MAX_BODY_CHARS + (1 << 20);

  private ExportDetector() {}

  /**
   * Returns whether {@code input} has exported events, and leaves it at its start.
   *
   * @throws CommandException if the content may be either
   */
  static boolean isExport(Path file, BufferedInputStream input) throws IOException {
    input.mark(MAX_LOOKAHEAD_BYTES);
    if (input.read() < 0 && InputFile.isStandardInput(file)) {
      // An export that matches no event must not become an event with an empty body.
      throw CommandException.ofUsageError(
          "standard input is empty, so nothing was sent. To send an empty body, add --body.");
    }
    input.reset();
    EventExportReader.Match match = EventExportReader.matchFormat(input);
    try {
      input.reset();
    } catch (IOException _) {
      throw CommandException.ofUsageError(
          "%s has a body over the limit of 64 MB.".formatted(InputFile.toOrigin(file)));
    }
    input.mark(0);
    return switch (match) {
      case FULL -> true;
      case NONE -> false;
      case PARTIAL ->
          throw CommandException.ofUsageError(
              "%s resembles an exported event, but lacks a field or one of Belay's event ids. Add --export to send the event that it describes, or --body to send it as it is."
                  .formatted(InputFile.toOrigin(file)));
    };
  }
}
