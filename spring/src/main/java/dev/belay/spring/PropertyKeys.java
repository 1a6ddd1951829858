package dev.belay.spring;

import dev.belay.internal.config.ConfigReader;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The top-level keys under {@code belay.}, derived from those of {@code belay.yaml}. */
final class PropertyKeys {
  /** The keys whose value is a map. */
  static final List<String> SECTIONS = List.of("sources", "destinations", "outbound", "alerts");

  /**
   * All top-level keys: those of the engine, plus {@code path} and {@code enabled}, which only the
   * Spring Boot starter has.
   */
  static final List<String> ALL =
      Stream.concat(ConfigReader.ENGINE_KEYS.stream(), Stream.of("path", "enabled")).toList();

  /**
   * Matches the environment variables that set a key. Other variables that start with BELAY_ belong
   * to the standalone server, the user or Kubernetes. BELAY_ENABLED is excluded, because only the
   * auto-configuration's condition reads it.
   */
  static final Pattern VARIABLE_PATTERN =
      Pattern.compile(
          ALL.stream()
              .filter(key -> !key.equals("enabled"))
              .map(PropertyKeys::formatVariableRegex)
              .collect(Collectors.joining("|", "BELAY_(", ")")));

  private PropertyKeys() {}

  private static String formatVariableRegex(String key) {
    String name = key.toUpperCase(Locale.ROOT).replace("-", "_?");
    if (SECTIONS.contains(key)) {
      return name + "_.+";
    }
    // trusted-proxies is the only top-level list, so no other key takes an index suffix.
    return key.equals("trusted-proxies") ? name + "(_\\d+_?)?" : name;
  }
}
