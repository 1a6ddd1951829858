package dev.belay.cli.command;

import static java.util.Objects.requireNonNull;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ExportDownload;
import dev.belay.cli.output.JsonStandardOutput;
import dev.belay.cli.output.ProgressPrinter;
import dev.belay.internal.crypto.SecretFiles;
import dev.belay.internal.text.CountFormat;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Downloads the events that match the filter options as NDJSON. */
@Command(name = "export", description = "Write the matching events as NDJSON, oldest first.")
public final class ExportCommand extends ClientCommand {
  private static final int BUFFER_BYTES = 64 << 10;

  @Mixin private EventFilterOptions filterOptions = new EventFilterOptions();

  @Option(names = "--id", paramLabel = "ID", description = "Only this event or message.")
  private @Nullable String eventId;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to create. It must not exist. Default: standard output.")
  private @Nullable Path file;

  @Override
  public void run() {
    if (file == null || InputFile.isStandardInput(file)) {
      exportToStandardOutput();
    } else {
      exportToFile(file);
    }
  }

  private void exportToStandardOutput() {
    try {
      JsonNode result = downloadEvents(new JsonStandardOutput(getContext()), false);
      getContext().printDiagnostic(formatSummary(result, ""));
    } catch (IOException exception) {
      throw createWriteException("standard output", exception);
    }
  }

  /** The file gets its name only when it is complete and on disk. */
  private void exportToFile(Path target) {
    if (Files.exists(target)) {
      throw CommandException.ofFailure(
          target + " already exists, and an export never overwrites a file. Specify a new file.");
    }
    var result = new AtomicReference<JsonNode>();
    try {
      SecretFiles.createOwnerOnlyFile(
          target,
          output ->
              result.set(downloadEvents(new BufferedOutputStream(output, BUFFER_BYTES), true)));
    } catch (IOException exception) {
      throw createWriteException(target.toString(), exception);
    }
    JsonNode progress = requireNonNull(result.get());
    printResult(
        JsonMapper.shared()
            .createObjectNode()
            .put("file", target.toString())
            .put("exported_count", progress.path("exported_count").asLong())
            .put("erased_count", progress.path("erased_count").asLong()),
        () -> getContext().printLine(formatSummary(progress, " to " + target)));
  }

  private JsonNode downloadEvents(OutputStream output, boolean showsProgress) throws IOException {
    AdminClient adminClient = createAdminClient();
    Map<String, String> filters = filterOptions.toMap();
    if (eventId != null) {
      filters.put("event_id", eventId.strip());
    }
    var printer = new ProgressPrinter(getContext());
    try {
      return ExportDownload.downloadEvents(
          adminClient,
          filters,
          output,
          progress -> {
            long count = progress.path("exported_count").asLong();
            if (showsProgress && count > 0 && !progress.path("done").asBoolean()) {
              printer.printProgress("  " + CountFormat.format(count, "event", "events"));
            }
          });
    } finally {
      printer.eraseProgress();
    }
  }

  private static String formatSummary(JsonNode progress, String destination) {
    long erasedCount = progress.path("erased_count").asLong();
    return "Exported %s%s.%s"
        .formatted(
            CountFormat.format(progress.path("exported_count").asLong(), "event", "events"),
            destination,
            erasedCount == 0
                ? ""
                : " Omitted "
                    + CountFormat.format(erasedCount, "erased event", "erased events")
                    + ".");
  }

  private static CommandException createWriteException(String destination, IOException exception) {
    return CommandException.ofFailure(
        "could not write the export to %s: %s."
            .formatted(destination, CommandException.describeCause(exception)));
  }
}
