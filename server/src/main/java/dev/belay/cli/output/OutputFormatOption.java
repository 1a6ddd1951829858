package dev.belay.cli.output;

import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The {@code --json} option, which selects between text and JSON output. */
public final class OutputFormatOption {
  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON.")
  private boolean json;

  boolean isJson() {
    return json;
  }

  public void printResult(CommandContext context, JsonNode result, Runnable textPrinter) {
    if (json) {
      // Escape non-ASCII characters, so that untrusted text cannot inject terminal control
      // sequences.
      context
          .out()
          .println(
              JsonMapper.shared()
                  .writerWithDefaultPrettyPrinter()
                  .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                  .writeValueAsString(result));
    } else {
      textPrinter.run();
    }
  }
}
