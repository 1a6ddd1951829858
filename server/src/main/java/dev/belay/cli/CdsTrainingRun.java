package dev.belay.cli;

import dev.belay.cli.command.TemporaryDirectory;
import dev.belay.cli.output.CommandContext;
import dev.belay.internal.crypto.SecretFiles;
import dev.belay.server.BelayServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Training run for class data sharing (CDS): starts a temporary server on loopback and runs a few
 * commands against it. The launcher archives the classes that this loads, which shortens later
 * starts.
 */
final class CdsTrainingRun {
  private static final String CONFIG_TEMPLATE =
      """
      listen: 127.0.0.1:0
      admin: {listen: "127.0.0.1:0"}
      sources:
        stripe: {provider: stripe, secret: whsec_%s, to: [unused]}
      destinations:
        unused: {url: "http://127.0.0.1/", types: [none]}
      """;

  private CdsTrainingRun() {}

  public static void main(String[] args) throws IOException {
    OutputStream nullOutput = OutputStream.nullOutputStream();
    CommandContext context =
        CommandContext.of(InputStream.nullInputStream(), nullOutput, nullOutput, Map.of(), false);
    try (var directory =
        TemporaryDirectory.createIn(Path.of(System.getProperty("java.io.tmpdir")))) {
      Path configFile =
          Files.writeString(
              directory.path().resolve("belay.yaml"),
              CONFIG_TEMPLATE.formatted(SecretFiles.generateSecret()));
      String configOption = "--config=" + configFile;
      try (var server = new BelayServer(configFile, Map.of())) {
        String adminUrlOption = "--url=" + server.getAdminAddress();
        Main.run(context, "send", "stripe", configOption, "--url=" + server.getAddress());
        Main.run(context, "events", configOption, adminUrlOption);
        Main.run(context, "status", "--json", configOption, adminUrlOption);
        Main.run(context, "replay", "--all", "--dry-run", configOption, adminUrlOption);
        Main.run(context, "--help");
      }
    }
  }
}
