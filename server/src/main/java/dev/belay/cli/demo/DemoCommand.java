package dev.belay.cli.demo;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.command.BaseCommand;
import dev.belay.cli.command.NativeLibraryCleaner;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

/** Runs the demo scenario, and then generates traffic until the process is interrupted. */
@Command(
    name = "demo",
    description = "Run a demo: a gateway, an unreliable shop and some tenants, all on loopback.")
public final class DemoCommand extends BaseCommand {
  private static final Duration TICK_INTERVAL = Duration.ofSeconds(1);

  @Override
  public void run() {
    // One log line per event would hide the scenario's output.
    if (!getContext().env().containsKey("BELAY_LOG_LEVEL")) {
      ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.belay"))
          .setLevel(ch.qos.logback.classic.Level.ERROR);
    }
    DemoEnvironment environment = NativeLibraryCleaner.callWithCleanup(DemoEnvironment::new);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stopDemo(environment), "belay-stop"));
    var scenario = new DemoScenario(environment, TICK_INTERVAL, getContext()::printLine);
    try {
      getContext()
          .printLine(
              "The demo runs on loopback until you press Ctrl-C, and then deletes its data. These links sign you in.");
      getContext().printLine("");
      getContext().printLine("  Console:            " + environment.getConsoleLink());
      getContext().printLine("  A tenant's portal:  " + scenario.createTenantsAndPortalLink());
      getContext().printLine("");
      scenario.runSteps();
      while (!environment.isClosed()) {
        scenario.generateOrders(1);
      }
    } catch (CommandException exception) {
      if (!environment.isClosed()) {
        // Close here, because the shutdown hook would exit with code 0.
        environment.close();
        throw exception;
      }
    }
    new Semaphore(0).acquireUninterruptibly();
  }

  private static void stopDemo(DemoEnvironment environment) {
    if (!environment.isClosed()) {
      environment.close();
      // Otherwise the JVM exits with 128 plus the signal number.
      Runtime.getRuntime().halt(0);
    }
  }
}
