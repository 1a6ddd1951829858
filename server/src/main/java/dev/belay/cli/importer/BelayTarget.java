package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import dev.belay.cli.client.SendingApiClient;
import dev.belay.cli.client.SendingApiException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads from and writes to Belay. In a dry run, every write does nothing. */
record BelayTarget(SendingApiClient client, boolean isDryRun) {
  /** Returns a missing node if the resource does not exist. */
  JsonNode findResource(String path) {
    try {
      return client.get(path);
    } catch (SendingApiException exception) {
      if (exception.getStatus() == 404) {
        return MissingNode.getInstance();
      }
      throw stopIfForbidden(exception);
    }
  }

  Map<String, JsonNode> loadItemsById(String path) {
    var items = new LinkedHashMap<String, JsonNode>();
    client.listItems(path, Map.of()).forEach(item -> items.put(item.path("id").asString(), item));
    return items;
  }

  void write(String method, String path, @Nullable JsonNode body) {
    if (!isDryRun) {
      try {
        client.sendRequest(method, path, body);
      } catch (SendingApiException exception) {
        throw stopIfForbidden(exception);
      }
    }
  }

  private static RuntimeException stopIfForbidden(SendingApiException exception) {
    return exception.getStatus() == 403
        ? CommandException.ofFailure("the import needs the role admin. " + exception.getMessage())
        : exception;
  }
}
