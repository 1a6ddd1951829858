package dev.belay.cli.importer;

import dev.belay.cli.client.CommandException;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/**
 * The secrets that Svix's API does not return, by Svix's endpoint id. An empty value counts as
 * absent. No message quotes the file, because a misplaced secret can be parsed as a key.
 */
public final class SecretsFile {
  public static final int MAX_BYTES = 32 << 20;

  static final String SIGNING_KEY = "signing-key";
  static final String CLIENT_SECRET = "oauth-client-secret";
  static final String REFRESH_TOKEN = "oauth-refresh-token";
  static final String JWT_KEY = "oauth-jwt-key";
  static final String JWT_KEY_ID = "oauth-jwt-key-id";
  static final String MTLS_IDENTITY = "mtls-identity";
  static final String POLLING_TOKEN = "polling-token";

  private static final String HEADERS = "headers";
  private static final List<String> KEYS =
      List.of(
          HEADERS,
          SIGNING_KEY,
          CLIENT_SECRET,
          REFRESH_TOKEN,
          JWT_KEY,
          JWT_KEY_ID,
          MTLS_IDENTITY,
          POLLING_TOKEN);

  /** One endpoint's secrets. The names in {@code headers} ignore case. */
  record Entry(Map<String, String> values, Map<String, String> headers) {
    @Override
    public String toString() {
      return "(secret)";
    }
  }

  private final Path origin;
  private final Map<String, Entry> entriesById = new HashMap<>();
  private final Map<String, Integer> unusedLinesById = new ConcurrentHashMap<>();

  private SecretsFile(Path origin) {
    this.origin = origin;
  }

  public static SecretsFile createEmpty() {
    return new SecretsFile(Path.of(""));
  }

  public static SecretsFile parse(Path origin, byte[] content) {
    var secrets = new SecretsFile(origin);
    LoadSettings settings =
        LoadSettings.builder().setSchema(new FailsafeSchema()).setCodePointLimit(MAX_BYTES).build();
    try {
      new Compose(settings)
          .composeInputStream(new ByteArrayInputStream(content))
          .map(secrets::parseMap)
          .ifPresent(endpoints -> endpoints.forEach(secrets::addEntry));
      return secrets;
    } catch (YamlEngineException exception) {
      throw secrets.createSyntaxException(
          exception instanceof MarkedYamlEngineException markedException
              ? markedException.getProblemMark()
              : Optional.empty(),
          "this is not valid YAML. Put each secret in single quotes, or in a | block.");
    }
  }

  /** Returns the lines that ask for the named secrets of one endpoint. */
  static List<String> formatTemplate(
      String endpointId, String comment, List<String> keys, List<String> headerNames) {
    var lines = new ArrayList<>(List.of("# " + comment, endpointId + ":"));
    keys.forEach(key -> lines.add("  " + key + ": ''"));
    if (!headerNames.isEmpty()) {
      lines.add("  " + HEADERS + ":");
      headerNames.forEach(name -> lines.add("    '" + name.replace("'", "''") + "': ''"));
    }
    return lines;
  }

  /** Returns the endpoint's secrets, and marks them as used. */
  Entry useEntry(String endpointId) {
    unusedLinesById.remove(endpointId);
    return entriesById.getOrDefault(endpointId, new Entry(Map.of(), Map.of()));
  }

  /** Returns the locations of the entries that no endpoint has used. */
  List<String> listUnusedLocations() {
    return unusedLinesById.values().stream().sorted().map(line -> origin + ":" + line).toList();
  }

  private void addEntry(String endpointId, NodeTuple tuple) {
    var entry = new Entry(new HashMap<>(), new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    parseMap(tuple.getValueNode())
        .forEach((key, field) -> {
          if (!KEYS.contains(key)) {
            throw createSyntaxException(
                field.getKeyNode().getStartMark(), "the key must be one of " + KEYS + ".");
          }
          if (key.equals(HEADERS)) {
            parseMap(field.getValueNode())
                .forEach((name, header) -> putIfNotEmpty(entry.headers(), name, header));
          } else {
            putIfNotEmpty(entry.values(), key, field);
          }
        });
    entriesById.put(endpointId, entry);
    unusedLinesById.put(endpointId, toLineNumber(tuple.getKeyNode().getStartMark()));
  }

  private void putIfNotEmpty(Map<String, String> values, String key, NodeTuple tuple) {
    String value = parseText(tuple.getValueNode());
    if (!value.isEmpty()) {
      values.put(key, value);
    }
  }

  private Map<String, NodeTuple> parseMap(Node node) {
    var tuplesByKey = new LinkedHashMap<String, NodeTuple>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple tuple : mapping.getValue()) {
        if (tuplesByKey.put(parseText(tuple.getKeyNode()), tuple) != null) {
          throw createSyntaxException(tuple.getKeyNode().getStartMark(), "the key is a duplicate.");
        }
      }
    } else if (!(node instanceof ScalarNode scalar && scalar.getValue().isEmpty())) {
      throw createSyntaxException(
          node.getStartMark(), "expected a map, as --secrets-template has.");
    }
    return tuplesByKey;
  }

  private String parseText(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw createSyntaxException(node.getStartMark(), "expected text. Put it in single quotes.");
  }

  private CommandException createSyntaxException(Optional<Mark> position, String message) {
    return CommandException.ofUsageError(
        "%s:%d: %s".formatted(origin, toLineNumber(position), message));
  }

  private static int toLineNumber(Optional<Mark> position) {
    return position.map(Mark::getLine).orElse(0) + 1;
  }
}
