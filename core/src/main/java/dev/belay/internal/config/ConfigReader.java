package dev.belay.internal.config;

import dev.belay.config.ConfigException;
import dev.belay.internal.alerting.AlertRule;
import dev.belay.internal.config.destination.DestinationReader;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.config.destination.OrderingReader;
import dev.belay.internal.config.source.ReconcileReader;
import dev.belay.internal.config.source.SourceReader;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.config.yaml.NameValidator;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.text.NameSuggester;
import dev.belay.spi.Destination;
import dev.belay.spi.DestinationType;
import dev.belay.spi.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads and validates an {@link EngineConfig}. Each read method throws a {@link ConfigException}
 * that lists every error.
 */
public final class ConfigReader {
  /** The top-level keys of an {@link EngineConfig}. */
  public static final List<String> ENGINE_KEYS =
      List.of(
          "database",
          "database-schema",
          "role",
          "master-key",
          "retention",
          "audit-retention",
          "dedupe-window",
          "trusted-proxies",
          "proxy",
          "sources",
          "destinations",
          "outbound",
          "alerts",
          "monitoring");

  /**
   * The top-level keys that only the server reads. A serverless function ignores them, so that it
   * can share a file with the server.
   */
  public static final List<String> SERVER_KEYS = List.of("listen", "tls", "admin");

  private ConfigReader() {}

  /** Reads {@code yaml} as though it were the content of {@code file}. */
  public static EngineConfig read(String yaml, Path file, Map<String, String> environment) {
    return read(ConfigNode.parse(yaml, file, environment));
  }

  /** Reads a configuration that has no handlers, with the destination types on the class path. */
  public static EngineConfig read(ConfigNode root) {
    return read(root, Map.of(), DestinationTypes.load());
  }

  /** {@code handlerTargets} holds the in-process handlers, by destination name. */
  public static EngineConfig read(
      ConfigNode root, Map<String, Target> handlerTargets, DestinationTypes types) {
    EngineConfig config = parse(root, handlerTargets, types);
    root.throwIfInvalid();
    return config;
  }

  /**
   * Like {@link #read}, but records errors in {@code root} instead of throwing, so that the caller
   * can add more errors before it calls {@link ConfigNode#throwIfInvalid}.
   */
  public static EngineConfig parse(
      ConfigNode root, Map<String, Target> handlerTargets, DestinationTypes types) {
    root.allowKeys(Stream.concat(ENGINE_KEYS.stream(), SERVER_KEYS.stream()).toList());
    var destinations = new LinkedHashMap<String, Destination>();
    NameValidator.readNamedEntries(
            root.get("destinations"), new DestinationReader(types, handlerTargets)::read)
        .values()
        .forEach(partitions ->
            partitions.forEach(partition -> destinations.put(partition.name(), partition)));
    Set<String> destinationNames = root.get("destinations").asMap().keySet();
    Map<String, SourceDefinition> sources =
        NameValidator.readNamedEntries(
            root.get("sources"), (name, node) -> SourceReader.read(name, node, destinationNames));
    return new EngineConfig(
        StorageConfigReader.readDatabaseLocation(root),
        root.get("role").asEnum(NodeRole.class).orElse(NodeRole.ALL),
        StorageConfigReader.readMasterKeys(root.get("master-key")),
        root.get("retention").asDuration().orElse(Duration.ofDays(30)),
        root.get("audit-retention").asDuration().orElse(Duration.ofDays(400)),
        root.get("dedupe-window").asDuration().orElse(Duration.ofDays(35)),
        root.get("trusted-proxies").mapItems(ConfigNode::asIpRange),
        root.get("proxy").asProxy().server(),
        sources,
        destinations,
        OutboundReader.read(root),
        MonitoringReader.read(root, types));
  }

  /**
   * Reads only the source {@code name}, so environment variables that the rest of the file
   * references need not be set.
   */
  public static SourceDefinition readSource(
      Path file, Map<String, String> environment, String name) {
    ConfigNode root = ConfigNode.parseFile(file, environment);
    Map<String, ConfigNode> sources = root.get("sources").asMap();
    ConfigNode node = sources.get(name);
    Optional<SourceDefinition> source = Optional.empty();
    if (node == null) {
      root.get("sources")
          .reportError(
              "has no \"%s\". %s"
                  .formatted(
                      NameValidator.redactValueInKey(name),
                      NameSuggester.formatSuggestion(name, sources.keySet())));
    } else {
      source = SourceReader.read(name, node, root.get("destinations").asMap().keySet());
    }
    root.throwIfInvalid();
    return source.orElseThrow();
  }

  /**
   * Returns the keys, at any depth, that contain a hyphen, for frameworks with relaxed property
   * names such as Spring.
   */
  public static Set<String> getHyphenatedKeys() {
    List<DestinationType<?>> types = DestinationTypes.load().all();
    return Stream.of(
            ENGINE_KEYS,
            SourceReader.KEYS,
            ReconcileReader.KEYS,
            DestinationReader.KEYS,
            OrderingReader.KEYS,
            OutboundReader.KEYS,
            DestinationTypes.MODULES_BY_TYPE_NAME.keySet(),
            types.stream().flatMap(DestinationTypes::listKeys).toList(),
            types.stream().flatMap(type -> type.getNestedKeys().stream()).toList(),
            Stream.of(AlertRule.values()).map(AlertRule::toString).toList())
        .flatMap(Collection::stream)
        .filter(key -> key.contains("-"))
        .collect(Collectors.toUnmodifiableSet());
  }
}
