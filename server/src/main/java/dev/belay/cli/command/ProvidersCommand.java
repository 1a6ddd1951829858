package dev.belay.cli.command;

import dev.belay.cli.output.OutputFormatOption;
import dev.belay.cli.output.TablePrinter;
import dev.belay.internal.config.source.ProviderPresets;
import dev.belay.model.Page;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Lists the built-in provider presets. */
@Command(name = "providers", description = "List the built-in providers.")
public final class ProvidersCommand extends BaseCommand {
  @Mixin private OutputFormatOption outputFormat = new OutputFormatOption();

  @Override
  public void run() {
    JsonNode page =
        JsonMapper.shared().valueToTree(new Page<>(ProviderPresets.listPresets(), null));
    var table =
        new TablePrinter()
            .addColumn("PROVIDER", "name")
            .addColumn("ALGORITHM", "algorithm")
            .addColumn("SECRET", "secret");
    outputFormat.printResult(
        getContext(), page, () -> table.printRows(getContext(), page.path("data")));
  }
}
