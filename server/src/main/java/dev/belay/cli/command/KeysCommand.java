package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.TablePrinter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import tools.jackson.databind.JsonNode;

/** Lists API keys, and is the parent of the commands that create and revoke one. */
@Command(
    name = "keys",
    description = "List the API keys, or create or revoke one.",
    synopsisSubcommandLabel = "[COMMAND]",
    subcommands = {KeysCommand.Create.class, KeysCommand.Revoke.class})
public final class KeysCommand extends ListCommand {
  private static final String PATH = "/api-keys";

  /** Accepts {@code list}, which is the default. */
  @Parameters(hidden = true)
  private List<String> arguments = new ArrayList<>();

  @Override
  public void run() {
    if (!arguments.isEmpty() && !arguments.equals(List.of("list"))) {
      throw CommandException.ofUsageError("the commands of keys are list, create and revoke.");
    }
    var table =
        new TablePrinter()
            .addColumn("ID", "id")
            .addColumn("NAME", "name")
            .addColumn("ROLE", KeysCommand::formatRole)
            .addColumn("STATE", KeysCommand::formatState)
            .addTimeColumn("CREATED", "created_at")
            .addTimeColumn("EXPIRES", "expires_at");
    printPage(
        PATH,
        Map.of(),
        table,
        "No API keys. Create one with: "
            + formatSuggestedCommand("keys create NAME --role viewer"));
  }

  private static String formatRole(JsonNode key) {
    var destinations = new StringJoiner(", ", " of ", "").setEmptyValue("");
    key.path("destinations").forEach(name -> destinations.add(name.asString()));
    return key.path("role").asString() + destinations;
  }

  private static String formatState(JsonNode key) {
    if (CellFormat.isPresent(key.path("revoked_at"))) {
      return "revoked";
    }
    JsonNode expiry = key.path("expires_at");
    return CellFormat.isPresent(expiry) && Instant.parse(expiry.asString()).isBefore(Instant.now())
        ? "expired"
        : "active";
  }

  /**
   * Inherits the parent's options, so that {@code --url} applies before and after the subcommand's
   * name.
   */
  abstract static class Subcommand implements Runnable {
    @ParentCommand private @Nullable KeysCommand parent;

    final KeysCommand getParent() {
      return Objects.requireNonNull(parent);
    }
  }

  @Command(
      name = "create",
      description = "Create a key, and print its token, which is shown only once.")
  static final class Create extends Subcommand {
    @Parameters(
        paramLabel = "NAME",
        description = "Who or what uses the key. The audit log shows it.")
    private String name = "";

    @Option(
        names = "--role",
        required = true,
        paramLabel = "ROLE",
        description = "metrics, viewer, operator, publisher, consumer or admin.")
    private String role = "";

    @Option(
        names = "--expires-in",
        paramLabel = "DURATION",
        description = "Such as 90d. Default: never.")
    private @Nullable String lifetime;

    @Option(
        names = "--destination",
        paramLabel = "NAME",
        split = ",",
        description = "A destination that a consumer key may pull from. Repeatable.")
    private List<String> destinations = new ArrayList<>();

    @Override
    public void run() {
      var body =
          new HashMap<String, Object>(
              Map.of("name", name, "role", role, "destinations", destinations));
      if (lifetime != null) {
        body.put("expires_in", lifetime);
      }
      KeysCommand parent = getParent();
      JsonNode key = parent.createAdminClient().post(PATH, body);
      parent.printResult(
          key,
          () -> {
            parent
                .getContext()
                .printDiagnostic(
                    "Created %s with the role %s. Store its token now, because it is not shown again."
                        .formatted(key.path("id").asString(), formatRole(key)));
            parent.getContext().printLine(key.path("token").asString());
          });
    }
  }

  @Command(name = "revoke", description = "Revoke a key. Every node rejects it within a second.")
  static final class Revoke extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The id that the keys command lists.")
    private String id = "";

    @Override
    public void run() {
      KeysCommand parent = getParent();
      if (!id.strip().matches("key_[0-9a-f]+")) {
        throw CommandException.ofUsageError(
            "ID must be a key's id, which starts with key_. List them with: "
                + parent.formatSuggestedCommand("keys"));
      }
      JsonNode key = parent.createAdminClient().delete(PATH + "/" + id.strip());
      parent.printResult(
          key,
          () ->
              parent
                  .getContext()
                  .printLine(
                      "Revoked %s (%s)."
                          .formatted(key.path("id").asString(), key.path("name").asString())));
    }
  }
}
