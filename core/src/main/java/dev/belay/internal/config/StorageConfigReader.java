package dev.belay.internal.config;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.crypto.MasterKeyList;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.event.SchemaName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads {@code database}, {@code database-schema} and {@code master-key}. */
public final class StorageConfigReader {
  private static final int MAX_MASTER_KEY_COUNT = 16;

  /**
   * Matches a URL, even a malformed one, or libpq's key=value form, so that neither is used as a
   * directory name.
   */
  private static final Pattern CONNECTION_STRING_PATTERN =
      Pattern.compile("(?i)^(?![a-z]:[/\\\\])[^/\\\\]*:|(?:^|[ ;])(?:host|server|password)=");

  private StorageConfigReader() {}

  /**
   * Reads only {@code database-schema}, so environment variables that other keys reference need not
   * be set.
   */
  public static SchemaName readSchema(Path file, Map<String, String> environment) {
    return readSchema(ConfigNode.parseFile(file, environment));
  }

  /** Throws {@link ConfigException} if {@code database-schema} is invalid. */
  public static SchemaName readSchema(ConfigNode root) {
    SchemaName schema = parseSchema(root);
    root.throwIfInvalid();
    return schema;
  }

  private static SchemaName parseSchema(ConfigNode root) {
    return root.get("database-schema")
        .parseAs(
            text -> Optional.of(text).filter(SchemaName::isValid).map(SchemaName::new),
            SchemaName.FORMAT_DESCRIPTION)
        .orElse(SchemaName.DEFAULT);
  }

  public static DatabaseLocation readDatabaseLocation(ConfigNode root) {
    ConfigNode node = root.get("database");
    SchemaName schema = parseSchema(root);
    var defaultLocation = new DatabaseLocation.Sqlite(node.getBaseDirectory().resolve("data"));
    return isConnectionString(node)
        ? node.<DatabaseLocation>parseWith(text ->
                PostgresUrl.parse(text)
                    .orElseThrow(() ->
                        new IllegalArgumentException(
                            "must be a directory, or a URL such as "
                                + PostgresUrl.EXAMPLE_URL
                                + "."))
                    .withSchema(schema))
            .orElse(defaultLocation)
        : node.asPath().map(DatabaseLocation.Sqlite::new).orElse(defaultLocation);
  }

  private static boolean isConnectionString(ConfigNode node) {
    return node.isText()
        && node.asText().filter(CONNECTION_STRING_PATTERN.asPredicate()).isPresent();
  }

  /** Reads one key or a list. One value may also have several keys, separated by commas. */
  static List<Secret> readMasterKeys(ConfigNode node) {
    if (node.isPresent() && node.asList().isEmpty()) {
      node.reportError("is an empty list. Set a key, or remove master-key.");
    }
    List<Secret> keys =
        node
            .mapItems(item ->
                item.parseSecret(
                    MasterKeyList::parse,
                    "32 bytes in base64, or a list of such keys. Generate one with: openssl rand -base64 32"))
            .stream()
            .flatMap(List::stream)
            .distinct()
            .toList();
    if (keys.size() > MAX_MASTER_KEY_COUNT) {
      node.reportError(
          "has %d keys, over the limit of %d. Remove the keys of finished rotations."
              .formatted(keys.size(), MAX_MASTER_KEY_COUNT));
    }
    return keys;
  }
}
