package dev.belay.cli.client;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Polls one action, or other work that the server does in the background, and retries while the
 * server restarts.
 *
 * @param description names the work in a message, such as {@code action 7}
 * @param diagnosticPrinter reports a lost and a restored connection
 */
public record ActionPoller(
    AdminClient adminClient, String path, String description, Consumer<String> diagnosticPrinter) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);
  private static final Duration RECONNECT_TIMEOUT = Duration.ofMinutes(10);

  public ActionPoller(
      AdminClient adminClient, String actionId, Consumer<String> diagnosticPrinter) {
    this(adminClient, "/actions/" + actionId, "action " + actionId, diagnosticPrinter);
  }

  /**
   * Waits for one poll interval, and returns the action.
   *
   * @throws CommandException if no retry can succeed, or none has for {@link #RECONNECT_TIMEOUT}
   */
  public JsonNode pollAction() {
    long deadlineNanos = System.nanoTime() + RECONNECT_TIMEOUT.toNanos();
    for (boolean isRetry = false; ; isRetry = true) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      try {
        JsonNode action = adminClient.get(path);
        if (isRetry) {
          diagnosticPrinter.accept("Reconnected.");
        }
        return action;
      } catch (CommandException exception) {
        if (!exception.isTransient()) {
          throw exception;
        } else if (System.nanoTime() - deadlineNanos >= 0) {
          throw CommandException.ofFailure(
              "stopped following %s after %d minutes of retries. It continues when the server is available. Last error: %s"
                  .formatted(description, RECONNECT_TIMEOUT.toMinutes(), exception.getMessage()));
        } else if (!isRetry) {
          diagnosticPrinter.accept("Disconnected, and retrying: " + exception.getMessage());
        }
      }
    }
  }
}
