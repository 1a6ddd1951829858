package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.ListenerClient;
import dev.belay.cli.client.ListenerResponse;
import dev.belay.cli.client.VerbatimRequest;
import dev.belay.cli.output.OutputFormatOption;
import dev.belay.config.ConfigException;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.event.EventExportReader;
import dev.belay.internal.event.ExportedEvent;
import dev.belay.internal.ingest.FixtureRequestFactory;
import dev.belay.internal.ingest.TestRequestFactory;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.text.CountFormat;
import dev.belay.model.Request;
import dev.belay.server.config.ServerConfigReader;
import dev.belay.server.config.ServerConnectionConfig;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Signs a test event with a source's secret, and sends it to the public listener. */
@Command(name = "send", description = "Send a test event, signed with the source's secret.")
public final class SendCommand extends BaseCommand {
  private static final int MAX_BODY_BYTES = 64 << 20;

  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "The source. A managed one needs --secret-stdin.")
  private String sourceName = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "A body or the output of \"belay export\", or - for standard input. Default: a sample.")
  private @Nullable Path file;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The public listener. Default: from the configuration.")
  private @Nullable String url;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The event type, set in the provider's header or body field.")
  private @Nullable String type;

  @Option(
      names = "--new-id",
      description = "Replace the event's id, so that it is not a duplicate.")
  private boolean newId;

  @Option(names = "--body", description = "FILE is a body, even if it looks like an export.")
  private boolean isBody;

  @Option(names = "--export", description = "FILE has exported events, even if it lacks fields.")
  private boolean isExport;

  @Mixin private HeaderOption headerOption = new HeaderOption();

  @Mixin private SecretOption secretOption = new SecretOption();

  @Mixin private OutputFormatOption outputFormat = new OutputFormatOption();

  @Override
  public void run() {
    if (isExport && (isBody || file == null)) {
      throw CommandException.ofUsageError("--export needs a FILE, and cannot be used with --body.");
    }
    SourceDefinition source = loadSource();
    if (file == null) {
      sendBody(source, null);
      return;
    }
    try (var input = new BufferedInputStream(InputFile.openStream(getContext(), file))) {
      if (isExport || (!isBody && ExportDetector.isExport(file, input))) {
        sendExport(source, new EventExportReader(input), InputFile.toOrigin(file));
      } else {
        sendBody(source, InputFile.readBytes(input, file, MAX_BODY_BYTES));
      }
    } catch (IOException exception) {
      throw InputFile.createReadException(file, exception);
    }
  }

  private void sendBody(SourceDefinition source, byte @Nullable [] body) {
    Request request;
    try {
      request = TestRequestFactory.createRequest(source, body, createOverrides(), Instant.now());
    } catch (IllegalArgumentException exception) {
      throw CommandException.ofUsageError(String.valueOf(exception.getMessage()));
    }
    ObjectNode result =
        readResult(
            createListenerClient()
                .sendRequest(formatPathAndQuery(request), request.headers(), request.body()));
    outputFormat.printResult(getContext(), result, () -> printResult(result));
  }

  /** Sends the events in their order, and stops at the first that is invalid or rejected. */
  private void sendExport(SourceDefinition source, EventExportReader reader, Path origin) {
    ListenerClient listener = createListenerClient();
    TestRequestFactory.Overrides overrides = createOverrides();
    long sentCount = 0;
    long duplicateCount = 0;
    try {
      Optional<ExportedEvent> event = reader.readEvent();
      while (event.isPresent()) {
        if (sendExportedEvent(source, event.get(), overrides, listener)
            .path("duplicate")
            .asBoolean(false)) {
          duplicateCount++;
        }
        sentCount++;
        event = reader.readEvent();
      }
    } catch (IllegalArgumentException exception) {
      throw CommandException.ofUsageError(formatExportError(origin, exception, sentCount));
    } catch (CommandException exception) {
      throw CommandException.ofFailure(formatExportError(origin, exception, sentCount));
    }
    if (sentCount == 0) {
      throw CommandException.ofUsageError(origin + " has no event, so nothing was sent.");
    }
    getContext()
        .printDiagnostic(
            "Sent %s.%s"
                .formatted(
                    CountFormat.format(sentCount, "event", "events"),
                    duplicateCount == 0
                        ? ""
                        : " The server already had %d of them. To have them delivered again, add --new-id."
                            .formatted(duplicateCount)));
  }

  private ObjectNode sendExportedEvent(
      SourceDefinition source,
      ExportedEvent event,
      TestRequestFactory.Overrides overrides,
      ListenerClient listener) {
    String prefix = "line " + event.lineNumber() + ": ";
    try {
      if (!event.request().path().isEmpty() && !source.forwardsPath()) {
        throw new IllegalArgumentException(
            "the event has a path, so source %s needs forward-path: true.".formatted(sourceName));
      }
      Request request =
          FixtureRequestFactory.createRequest(source, event, overrides, Instant.now());
      ObjectNode result =
          readResult(
              new VerbatimRequest(
                      request.method(),
                      formatPathAndQuery(request),
                      request.headers(),
                      request.body())
                  .sendTo(listener));
      outputFormat.printResult(
          getContext(), result, () -> getContext().printLine(formatAcceptance(result)));
      return result;
    } catch (IllegalArgumentException exception) {
      throw new IllegalArgumentException(prefix + exception.getMessage(), exception);
    } catch (CommandException exception) {
      throw CommandException.ofFailure(prefix + exception.getMessage());
    }
  }

  private static String formatExportError(Path origin, RuntimeException exception, long sentCount) {
    return "stopped after %s, at %s, %s"
        .formatted(
            CountFormat.format(sentCount, "event", "events"), origin, exception.getMessage());
  }

  private String formatPathAndQuery(Request request) {
    return "/in/"
        + sourceName
        + request.path()
        + (request.query() == null ? "" : "?" + request.query());
  }

  private ObjectNode readResult(ListenerResponse response) {
    if (!response.isSuccessful()) {
      throw CommandException.ofFailure(
          "%s returned HTTP %d. %s"
              .formatted(
                  response.client().baseUrl(),
                  response.status(),
                  formatRejectionAdvice(response.status())));
    }
    // Some providers require a custom response, so the body may not be a JSON object.
    return response.readJson() instanceof ObjectNode json
        ? json
        : JsonMapper.shared().createObjectNode().put("ok", true);
  }

  private SourceDefinition loadSource() {
    Path configFile = requireConfigFile();
    SourceDefinition source;
    try {
      source = ConfigReader.readSource(configFile, getContext().env(), sourceName);
    } catch (ConfigException exception) {
      ConfigNode sources = ConfigNode.parseFile(configFile, getContext().env()).get("sources");
      if (sources.get(sourceName).isPresent()) {
        throw exception;
      }
      return new ManagedSourceLoader(this)
          .loadSource(sourceName, secretOption.readSecret(getContext(), file), exception);
    }
    if (secretOption.isSet()) {
      throw CommandException.ofUsageError(
          "--secret-stdin is for a managed source, but %s defines %s."
              .formatted(configFile, sourceName));
    }
    return source;
  }

  private ListenerClient createListenerClient() {
    if (url != null) {
      return ListenerClient.fromUrlOption(url);
    }
    ServerConnectionConfig accessConfig =
        ServerConfigReader.readConnectionConfig(getConfigFile(), getContext().env());
    return ListenerClient.fromConfig("listen", accessConfig.listen(), accessConfig.tls());
  }

  private TestRequestFactory.Overrides createOverrides() {
    return new TestRequestFactory.Overrides(type, headerOption.parseHeaders(), newId);
  }

  private String formatRejectionAdvice(int status) {
    if (status == 404) {
      return "The server has no source \"%s\". If you just added the source, check whether the configuration reload failed: %s"
          .formatted(sourceName, formatSuggestedCommand("status"));
    }
    return (url == null ? "" : "Check that --url is the public listener. ")
        + "See why with: "
        + formatSuggestedCommand("rejected");
  }

  private void printResult(JsonNode result) {
    if (result.path("id").isString()) {
      getContext().printLine(formatAcceptance(result));
      getContext()
          .printLine(
              "See its delivery status with: "
                  + formatSuggestedCommand("show " + result.path("id").asString()));
    } else {
      getContext().printLine("Accepted. Find it with: " + formatSuggestedCommand("events"));
    }
  }

  private static String formatAcceptance(JsonNode result) {
    if (!result.path("id").isString()) {
      return "Accepted.";
    }
    String id = result.path("id").asString();
    return result.path("duplicate").asBoolean(false)
        ? "Accepted as a duplicate of " + id + ", so it is not delivered again."
        : "Accepted as " + id + ".";
  }
}
