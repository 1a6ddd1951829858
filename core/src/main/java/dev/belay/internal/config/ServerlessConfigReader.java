package dev.belay.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.config.ConfigException;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.config.yaml.ConfigFile;
import dev.belay.internal.config.yaml.ConfigNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds and reads the configuration of a serverless function or a worker. */
public final class ServerlessConfigReader {
  /** The environment variable that holds the path of the configuration, or the YAML text itself. */
  public static final String CONFIG_VARIABLE = "BELAY_CONFIG";

  private static final Path DEFAULT_FILE = Path.of("belay.yaml");

  private ServerlessConfigReader() {}

  /**
   * Reads the configuration from {@code BELAY_CONFIG}, or else from {@code belay.yaml} in the
   * working directory or on the class path. Accepts destination types that are not installed,
   * because a server delivers to those destinations.
   */
  public static EngineConfig read(Map<String, String> environment) {
    String variableValue = environment.getOrDefault(CONFIG_VARIABLE, "");
    Path file = DEFAULT_FILE;
    String yaml;
    if (variableValue.strip().contains("\n")
        || variableValue.contains(": ")
        || variableValue.strip().startsWith("{")) {
      file = Path.of(CONFIG_VARIABLE);
      yaml = variableValue;
    } else if (!variableValue.isBlank()) {
      file = Path.of(variableValue.strip());
      yaml = ConfigFile.readText(file);
    } else {
      yaml = Files.exists(DEFAULT_FILE) ? ConfigFile.readText(DEFAULT_FILE) : readBundledConfig();
    }
    ConfigNode root = ConfigNode.parse(yaml, file, environment);
    EngineConfig configuration =
        ConfigReader.read(
            root, Map.of(), new DestinationTypes(DestinationTypes.load().all(), true));
    if (configuration.database().findDirectory().isPresent()) {
      root.get("database")
          .reportError(
              "must be a postgres:// URL: a function's own disk is lost with its instance.");
      root.throwIfInvalid();
    }
    return configuration;
  }

  private static String readBundledConfig() {
    try (InputStream input = ServerlessConfigReader.class.getResourceAsStream("/" + DEFAULT_FILE)) {
      if (input == null) {
        throw new ConfigException(
            List.of(
                "There is no configuration. Set BELAY_CONFIG to its text or path, or bundle a belay.yaml."));
      }
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
