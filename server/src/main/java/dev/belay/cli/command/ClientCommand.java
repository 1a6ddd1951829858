package dev.belay.cli.command;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.output.OutputFormatOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import tools.jackson.databind.JsonNode;

/** A command that calls a running server's admin API. */
abstract class ClientCommand extends BaseCommand {
  @Option(
      names = "--url",
      scope = ScopeType.INHERIT,
      paramLabel = "URL",
      description = "The admin listener. Default: from the configuration.")
  private @Nullable String url;

  @Option(
      names = "--token",
      scope = ScopeType.INHERIT,
      paramLabel = "TOKEN",
      description =
          "An API key or the admin token. Default: BELAY_TOKEN if it is an API key or there is a --url, or else from the configuration.")
  private @Nullable String token;

  @Mixin private OutputFormatOption outputFormat = new OutputFormatOption();

  final void printResult(JsonNode result, Runnable textPrinter) {
    outputFormat.printResult(getContext(), result, textPrinter);
  }

  final OutputFormatOption getOutputFormat() {
    return outputFormat;
  }

  final boolean hasUrlOption() {
    return url != null;
  }

  final AdminClient createAdminClient() {
    return new AdminClientFactory(this).createClient(url, token);
  }
}
