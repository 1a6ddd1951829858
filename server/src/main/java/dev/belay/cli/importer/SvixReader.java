package dev.belay.cli.importer;

import dev.belay.cli.client.SendingApiClient;
import dev.belay.cli.client.SendingApiException;
import dev.belay.internal.text.LogSanitizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads from Svix. The importers have no other access to it, so they cannot change it. */
final class SvixReader {
  /** The statuses with which the open-source server responds to the hosted service's routes. */
  private static final Set<Integer> ABSENT_ROUTE_STATUSES = Set.of(404, 405, 501);

  private final SendingApiClient client;
  private final Set<SvixFeature> unusedFeatures;
  private final ImportReport report;
  private final Set<SvixFeature> forbiddenFeatures = ConcurrentHashMap.newKeySet();

  SvixReader(SendingApiClient client, Set<SvixFeature> unusedFeatures, ImportReport report) {
    this.client = client;
    this.unusedFeatures = unusedFeatures;
    this.report = report;
  }

  /** Returns the item's id, which is safe in a path, in the state file and as a YAML key. */
  static String requireId(JsonNode item) {
    String id = item.path("id").asString("");
    if (!id.matches("[a-z]+_\\w{1,100}")) {
      throw new SendingApiException(
          0, "Svix returned the invalid id \"" + LogSanitizer.sanitize(id, 100) + "\"");
    }
    return id;
  }

  JsonNode get(String path) {
    return client.get(path);
  }

  Iterable<JsonNode> listItems(String path, Map<String, String> query) {
    return client.listItems(path, query);
  }

  /**
   * Returns a missing node if Svix has no such setting. A 403 may hide one that is in use, so it is
   * thrown unless the user has declared {@code feature} unused.
   */
  JsonNode findSetting(SvixFeature feature, String path) {
    try {
      return client.get(path);
    } catch (SendingApiException exception) {
      if (isAbsent(feature, exception)) {
        return MissingNode.getInstance();
      }
      throw exception.getStatus() == 403
          ? new SendingApiException(403, describeForbiddenFeature(feature, exception))
          : exception;
    }
  }

  /**
   * Returns the items of a list that Svix may lack. If they are unknown, reports the cause and
   * returns empty. A 403 is reported once for each feature.
   */
  Optional<List<JsonNode>> findItems(SvixFeature feature, String path) {
    var items = new ArrayList<JsonNode>();
    try {
      client.listItems(path, Map.of()).forEach(items::add);
      return Optional.of(items);
    } catch (SendingApiException exception) {
      if (items.isEmpty() && isAbsent(feature, exception)) {
        return Optional.of(items);
      }
      if (exception.getStatus() != 403) {
        report.addProblem(path, "was not imported: " + exception.getMessage());
      } else if (forbiddenFeatures.add(feature)) {
        report.addProblem(
            path,
            "was not imported, nor was any other such list that is forbidden: "
                + describeForbiddenFeature(feature, exception));
      }
      return Optional.empty();
    }
  }

  private boolean isAbsent(SvixFeature feature, SendingApiException exception) {
    return ABSENT_ROUTE_STATUSES.contains(exception.getStatus())
        || (exception.getStatus() == 403 && unusedFeatures.contains(feature));
  }

  private static String describeForbiddenFeature(
      SvixFeature feature, SendingApiException exception) {
    return "%s (if your plan lacks the feature, pass --assume-unused %s)"
        .formatted(exception.getMessage(), feature.getExternalName());
  }
}
