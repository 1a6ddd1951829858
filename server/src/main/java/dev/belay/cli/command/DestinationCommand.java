package dev.belay.cli.command;

import dev.belay.internal.text.CountFormat;
import dev.belay.server.http.UrlEncoding;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** The base class of the commands that pause, resume or retry one destination. */
public abstract class DestinationCommand extends ClientCommand {
  @Parameters(paramLabel = "NAME", description = "The destination.")
  String destinationName = "";

  final void sendOperation(String operation, Function<JsonNode, String> summaryFormatter) {
    JsonNode response =
        createAdminClient()
            .post(
                "/destinations/" + UrlEncoding.encodePathSegment(destinationName) + "/" + operation,
                Map.of());
    printResult(response, () -> getContext().printLine(summaryFormatter.apply(response)));
  }

  @Command(
      name = "pause",
      description = "Pause deliveries to a destination. Its events are still stored.")
  public static final class Pause extends DestinationCommand {
    @Override
    public void run() {
      sendOperation(
          "pause",
          _ ->
              "Paused %s. Its deliveries are held until you run: %s"
                  .formatted(destinationName, formatSuggestedCommand("resume " + destinationName)));
    }
  }

  @Command(name = "resume", description = "Resume deliveries to a paused destination.")
  public static final class Resume extends DestinationCommand {
    @Override
    public void run() {
      sendOperation("resume", _ -> "Resumed " + destinationName + ".");
    }
  }

  @Command(name = "retry", description = "Run a destination's scheduled retries now.")
  public static final class Retry extends DestinationCommand {
    @Override
    public void run() {
      sendOperation(
          "retry",
          response ->
              "Rescheduled %s to %s to run now."
                  .formatted(
                      CountFormat.format(
                          response.path("count").asLong(), "waiting retry", "waiting retries"),
                      destinationName));
    }
  }
}
