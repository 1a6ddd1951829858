package dev.belay.internal.config.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.config.yaml.YamlParser;
import dev.belay.model.Headers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.snakeyaml.engine.v2.api.Load;

/** The built-in provider presets. Each is a YAML resource that is loaded on first use. */
public final class ProviderPresets {
  /**
   * The description of a preset. The component names are JSON fields of {@code belay providers}.
   *
   * @param algorithm as in the configuration, such as {@code hmac-sha256}
   * @param secret describes which of the provider's credentials to use as the secret
   * @param dedupe describes how duplicates are detected
   */
  public record Preset(String name, String title, String algorithm, String secret, String dedupe) {}

  /**
   * The headers that identify each provider's requests. Every preset has an entry, which is an
   * empty list if it has no such header.
   */
  private static final Map<String, List<String>> IDENTIFYING_HEADERS_BY_PRESET = loadIndex();

  private static final Map<String, Map<?, ?>> SETTINGS_CACHE = new ConcurrentHashMap<>();

  private ProviderPresets() {}

  /** Returns the description of every preset, sorted by name. */
  public static List<Preset> listPresets() {
    return getNames().stream().sorted().map(ProviderPresets::describePreset).toList();
  }

  public static Set<String> getNames() {
    return IDENTIFYING_HEADERS_BY_PRESET.keySet();
  }

  /**
   * Returns the layers in order of precedence: {@code source}, the preset {@code name}, and then
   * each preset that it extends.
   */
  static LayeredConfig createLayeredConfig(ConfigNode source, String name) {
    var layers = new ArrayList<>(List.of(source));
    for (Object presetName = name;
        presetName != null;
        presetName = loadSettings(presetName.toString()).get("provider")) {
      layers.add(source.createDefaultsNode(loadSettings(presetName.toString())));
    }
    return new LayeredConfig(layers);
  }

  public static Map<?, ?> loadSettings(String name) {
    return SETTINGS_CACHE.computeIfAbsent(
        name,
        key ->
            (Map<?, ?>)
                new Load(YamlParser.LOAD_SETTINGS).loadFromString(readResource(key + ".yaml")));
  }

  static Optional<String> detectProvider(Headers headers) {
    return IDENTIFYING_HEADERS_BY_PRESET.entrySet().stream()
        .filter(
            preset -> preset.getValue().stream().anyMatch(name -> headers.getFirst(name) != null))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static Preset describePreset(String name) {
    LayeredConfig layers = createLayeredConfig(ConfigNode.of(Map.of()), name);
    ConfigNode about = layers.get("about");
    return new Preset(
        name,
        about.get("title").asText().orElseThrow(),
        layers.get("algorithm").asText().orElse("hmac-sha256"),
        about.get("secret").asText().orElseThrow(),
        about.get("dedupe").asText().orElseThrow());
  }

  private static Map<String, List<String>> loadIndex() {
    var index = new LinkedHashMap<String, List<String>>();
    readResource("index.txt")
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(line -> List.of(line.split(" +", -1)))
        .forEach(columns -> index.put(columns.getFirst(), columns.subList(1, columns.size())));
    return index;
  }

  private static String readResource(String fileName) {
    try (InputStream input =
        requireNonNull(
            ProviderPresets.class.getResourceAsStream("presets/" + fileName), fileName)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
