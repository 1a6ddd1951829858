package dev.belay.cli.command;

import dev.belay.cli.client.ActionPoller;
import dev.belay.cli.client.AdminClient;
import dev.belay.cli.client.CommandException;
import dev.belay.cli.output.CellFormat;
import dev.belay.cli.output.ProgressPrinter;
import dev.belay.internal.text.CountFormat;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** Starts a rotation of the master key, and reports its progress. */
@Command(
    name = "rotate-master-key",
    description = "Re-encrypt the stored secrets with a new master key while the server runs.",
    footer =
        "%nIf master-key is configured, first set it to [NEW, OLD] on every node. Otherwise the server generates the new key.")
public final class RotateMasterKeyCommand extends ClientCommand {
  private static final String PATH = "/master-key/rotation";

  @Option(names = "--status", description = "Only show the running or the latest rotation.")
  private boolean showsStatus;

  @Option(
      names = "--no-wait",
      description = "Return immediately. The server continues the rotation.")
  private boolean noWait;

  @Override
  public void run() {
    AdminClient adminClient = createAdminClient();
    JsonNode initialRotation =
        showsStatus ? adminClient.get(PATH) : adminClient.post(PATH, Map.of());
    JsonNode rotation =
        showsStatus || noWait ? initialRotation : waitForCompletion(adminClient, initialRotation);
    printResult(rotation, () -> printSummary(rotation));
    long unreadableCount = rotation.path("unreadable_count").asLong();
    if (unreadableCount > 0) {
      throw CommandException.ofFailure(
          "no key of master-key decrypts %s. The server's log names the rows: create those endpoints or definitions again."
              .formatted(CountFormat.format(unreadableCount, "stored value", "stored values")));
    }
    // A script would otherwise go on to remove the only key that is in use.
    if (!showsStatus && rotation.path("key_id").equals(rotation.path("previous_key_id"))) {
      throw CommandException.ofFailure(
          "the key has not changed. To change it, set master-key to [NEW, OLD].");
    }
  }

  private JsonNode waitForCompletion(AdminClient adminClient, JsonNode initialRotation) {
    String keyId = initialRotation.path("key_id").asString();
    var progress = new ProgressPrinter(getContext());
    progress.printMessage(
        "Rotating to key %s. It continues if you exit this command, and after a server restart."
            .formatted(keyId));
    var poller = new ActionPoller(adminClient, PATH, "the rotation", progress::printMessage);
    JsonNode rotation = initialRotation;
    try {
      while (isRunning(rotation)) {
        progress.printProgress("  " + formatProgress(rotation));
        rotation = poller.pollAction();
        if (!rotation.path("key_id").asString().equals(keyId)) {
          throw CommandException.ofFailure(
              "another rotation has replaced this one. Keep all keys, and see: "
                  + formatSuggestedCommand("rotate-master-key --status"));
        }
      }
    } finally {
      progress.eraseProgress();
    }
    return rotation;
  }

  private void printSummary(JsonNode rotation) {
    String keyId = rotation.path("key_id").asString();
    String previousKeyId = rotation.path("previous_key_id").asString();
    String count =
        CountFormat.format(rotation.path("reencrypted_count").asLong(), "value", "values");
    if (isRunning(rotation)) {
      getContext()
          .printLine(
              "The rotation to key %s is running: %s. Keep the old key until it has finished."
                  .formatted(keyId, formatProgress(rotation)));
    } else if (keyId.equals(previousKeyId)) {
      getContext()
          .printLine(
              "The first key of master-key, %s, was already in use, and no other is needed. Re-encrypted %s. To change the key, put the new one first."
                  .formatted(keyId, count));
    } else {
      getContext()
          .printLine(
              "Rotated from key %s to key %s, and re-encrypted %s."
                  .formatted(previousKeyId, keyId, count));
      getContext()
          .printLine(
              "If master-key lists the old key, remove it now. Only earlier backups still need it.");
    }
  }

  /** Values that were added during the rotation are checked too, so the total may be exceeded. */
  private static String formatProgress(JsonNode rotation) {
    long checkedCount = rotation.path("checked_count").asLong();
    return "%d of %d values checked"
        .formatted(checkedCount, Math.max(checkedCount, rotation.path("total_count").asLong()));
  }

  private static boolean isRunning(JsonNode rotation) {
    return !CellFormat.isPresent(rotation.path("finished_at"));
  }
}
