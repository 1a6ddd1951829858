package dev.belay.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ListenerClient;
import dev.belay.cli.client.SendingApiClient;
import dev.belay.cli.client.SendingApiException;
import dev.belay.cli.importer.ImportReport;
import dev.belay.cli.importer.ImportState;
import dev.belay.cli.importer.SecretsFile;
import dev.belay.cli.importer.SvixFeature;
import dev.belay.cli.importer.SvixImporter;
import dev.belay.cli.importer.SvixUrl;
import dev.belay.cli.output.CommandContext;
import dev.belay.internal.crypto.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** Copies a Svix environment to a running server. */
@Command(
    name = "svix",
    description = {
      "Copy event types, applications, endpoints, integrations and operational webhooks from Svix.",
      "It only reads from Svix, with the token in SVIX_TOKEN. Run it again to copy later changes."
    })
final class ImportSvixCommand implements Runnable {
  private static final int MAX_CONCURRENCY = 64;
  private static final int MAX_TOKEN_FILE_BYTES = 1 << 20;

  @ParentCommand private @Nullable ImportCommand parent;

  @Option(
      names = "--svix-url",
      paramLabel = "URL",
      description = "Svix's API. Default: SVIX_URL, or else the region in the token's suffix.")
  private @Nullable String svixUrl;

  @Option(
      names = "--svix-token-file",
      paramLabel = "FILE",
      description = "A file with Svix's token, or - for standard input. Default: SVIX_TOKEN.")
  private @Nullable Path tokenFile;

  @Option(names = "--dry-run", description = "Report what would change, and write nothing.")
  private boolean isDryRun;

  @Option(
      names = "--secrets",
      paramLabel = "FILE",
      description = "A YAML file with the secrets that Svix's API does not return.")
  private @Nullable Path secretsFile;

  @Option(
      names = "--secrets-template",
      description = "Do a dry run that prints a file for --secrets, with the missing secrets.")
  private boolean printsTemplate;

  @Option(
      names = "--assume-unused",
      paramLabel = "FEATURE",
      split = ",",
      description =
          "Treat Svix's 403 for these features as no setting: transformation, oauth, mtls, ca, destination, integration, operational-webhook.")
  private List<String> unusedFeatureNames = new ArrayList<>();

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description = "The record of earlier runs. Default: moved-from-svix.txt")
  private Path stateFile = Path.of("moved-from-svix.txt");

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "How many applications to import at once, up to 64. Default: 8")
  private int concurrency = 8;

  @Override
  public void run() {
    ImportCommand command = requireNonNull(parent);
    CommandContext context = command.getContext();
    if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
      throw CommandException.ofUsageError(
          "--concurrency must be from 1 to %d, but is %d.".formatted(MAX_CONCURRENCY, concurrency));
    }
    Set<SvixFeature> unusedFeatures = SvixFeature.parseNames(unusedFeatureNames);
    Secret svixToken = readToken(context);
    ListenerClient svixAddress =
        SvixUrl.resolveAddress(
            svixUrl != null ? svixUrl : context.env().get("SVIX_URL"), svixToken);
    SecretsFile secrets =
        secretsFile == null
            ? SecretsFile.createEmpty()
            : SecretsFile.parse(
                InputFile.toOrigin(secretsFile),
                InputFile.readBytes(context, secretsFile, SecretsFile.MAX_BYTES));
    AdminClient admin = command.createAdminClient();
    if (admin.listenerClient().baseUrl().equalsIgnoreCase(svixAddress.baseUrl())) {
      throw CommandException.ofUsageError(
          "Svix and Belay have the same URL, %s. Check --svix-url and --url."
              .formatted(svixAddress.baseUrl()));
    }
    var report =
        new ImportReport(
            context, command.getOutputFormat(), isDryRun || printsTemplate, printsTemplate);
    var state = ImportState.load(stateFile, svixToken, report.isDryRun());
    try (var svix = new SendingApiClient("Svix", svixAddress, svixToken, report::printRetry);
        var belay =
            new SendingApiClient(
                "Belay", admin.listenerClient(), admin.token(), report::printRetry);
        var _ = ShutdownHook.register(report::printInterruption)) {
      new SvixImporter(svix, unusedFeatures, belay, secrets, state, report).importAll(concurrency);
    } catch (CommandException | SendingApiException exception) {
      report.printInterruption();
      throw CommandException.ofFailure(requireNonNull(exception.getMessage()));
    }
    report.printSummary();
    report.requireNoProblems();
  }

  private Secret readToken(CommandContext context) {
    String token =
        (tokenFile == null
                ? context.env().getOrDefault("SVIX_TOKEN", "")
                : new String(InputFile.readBytes(context, tokenFile, MAX_TOKEN_FILE_BYTES), UTF_8))
            .strip();
    if (!token.matches("[!-~]+")) {
      throw CommandException.ofUsageError(
          "set SVIX_TOKEN to Svix's API key, or pass --svix-token-file. The token is empty, or has a character that is invalid in an HTTP header.");
    }
    return new Secret(token);
  }
}
