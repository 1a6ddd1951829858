package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.server.BelayServer;
import dev.belay.server.LogbackConfigurator;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

/** Runs the server until the process receives a termination signal. */
@Command(
    name = "serve",
    description = "Run the gateway. Creates belay.yaml if there is no configuration.")
public final class ServeCommand extends BaseCommand {
  @Override
  public void run() {
    boolean isFirstRun =
        !hasConfigOption() && !Files.exists(getConfigFile(), LinkOption.NOFOLLOW_LINKS);
    if (isFirstRun) {
      DefaultConfigWriter.writeConfig(getConfigFile());
      getContext()
          .printLine(
              "Created %s. Its comments show how to add your own provider and application."
                  .formatted(getConfigFile()));
    }
    // Register the hook first, so that a signal causes a graceful shutdown as soon as a port is
    // open.
    var serverFuture = new CompletableFuture<Optional<BelayServer>>();
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> stopServer(serverFuture.join()), "belay-stop"));
    try {
      BelayServer server =
          NativeLibraryCleaner.callWithCleanup(
              () -> new BelayServer(getConfigFile(), getContext().env()));
      serverFuture.complete(Optional.of(server));
      getContext()
          .printLine(
              "Belay is ready: webhooks on %s/in/, admin on %s"
                  .formatted(server.getUrl(), server.getAdminUrl()));
      getContext()
          .printLine(
              "The console is at %s/console. It asks for the admin token."
                  .formatted(server.getAdminUrl()));
    } finally {
      serverFuture.complete(Optional.empty());
    }
    if (isFirstRun) {
      getContext()
          .printLine(
              "Next, in another terminal and from this directory: "
                  + formatSuggestedCommand("send " + DefaultConfigWriter.TEST_SOURCE));
    }
    HeapShrinker.startIfEnabled();
    new Semaphore(0).acquireUninterruptibly();
  }

  private static void stopServer(Optional<BelayServer> server) {
    if (server.isEmpty()) {
      LogbackConfigurator.stopLogging();
      return;
    }
    // Not a static field, which would make every other command wait for logging to initialize.
    Logger log = LoggerFactory.getLogger(ServeCommand.class);
    log.info("Stopping: finishing the open requests and the attempts in flight.");
    int exitCode = 0;
    try {
      server.get().close();
      log.info("Stopped.");
    } catch (RuntimeException exception) {
      log.error("Graceful shutdown failed. Unfinished work resumes at the next start.", exception);
      exitCode = CommandException.EXIT_FAILURE;
    }
    LogbackConfigurator.stopLogging();
    // Otherwise the JVM exits with 128 plus the signal number, which supervisors treat as a
    // failure.
    Runtime.getRuntime().halt(exitCode);
  }
}
