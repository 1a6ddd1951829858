package dev.belay.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.EventDetailsPrinter;
import dev.belay.model.operations.EventDetails;
import dev.belay.server.http.AdminJsonMapper;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Prints one event's details or its body. */
@Command(name = "show", description = "Show one event's details and delivery history.")
public final class ShowCommand extends ClientCommand {
  @Parameters(
      paramLabel = "ID",
      description = "An event id, delivery id, message id or provider event id.")
  private String id = "";

  @Option(
      names = "--body",
      description = "Print only the body. Control characters are escaped only on a terminal.")
  private boolean bodyOnly;

  @Override
  public void run() {
    AdminClient adminClient = createAdminClient();
    String path = "/events/" + new EventIdResolver(this, adminClient).resolveEventId(id);
    if (bodyOnly) {
      byte[] body = adminClient.openStream(path + "/body").readBytes();
      if (body.length == 0 && CellFormat.isPresent(adminClient.get(path).path("erased_at"))) {
        throw CommandException.ofFailure("the event was erased, so it has no body.");
      }
      printBody(body);
    } else {
      JsonNode details = adminClient.get(path);
      printResult(
          details,
          () ->
              new EventDetailsPrinter(
                      getContext(), AdminJsonMapper.MAPPER.treeToValue(details, EventDetails.class))
                  .printDetails());
    }
  }

  private void printBody(byte[] body) {
    if (getContext().isTerminal()) {
      getContext().printText(new String(body, UTF_8));
    } else {
      getContext().out().writeBytes(body);
    }
  }
}
