package dev.belay.spring;

import dev.belay.BelayBuilder;
import dev.belay.config.ConfigException;
import dev.belay.internal.config.ConfigReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * The {@code belay.*} properties, in the structure of {@code belay.yaml}, so that the same
 * configuration reader validates them. This is not a record, because the generated {@code toString}
 * would expose secrets.
 */
final class BelayProperties {
  private static final Pattern PATH_PATTERN = Pattern.compile("/?([\\w.~-]+(?:/[\\w.~-]+)*)/?");

  private final Map<String, Object> settings;
  private final Map<String, Map<String, Object>> sources;
  private final Map<String, Map<String, Object>> destinations;
  private final String prefix;

  private BelayProperties(Map<String, Object> tree, List<String> errors) {
    settings = tree;
    sources = removeSection("sources", errors);
    destinations = removeSection("destinations", errors);
    settings.remove("enabled");
    Matcher pathMatcher = PATH_PATTERN.matcher(Objects.toString(settings.remove("path"), "/in"));
    if (!pathMatcher.matches()) {
      errors.add("belay.path must be a path below the root, such as /webhooks.");
    }
    prefix = pathMatcher.matches() ? "/" + pathMatcher.group(1) + "/" : "";
    ConfigReader.SERVER_KEYS.stream()
        .filter(settings::containsKey)
        .forEach(key -> errors.add("belay." + key + " is only for Belay's own server. Remove it."));
  }

  static BelayProperties read(ConfigurableEnvironment environment, List<String> handlerNames) {
    var errors = new ArrayList<String>();
    var properties =
        new BelayProperties(PropertyTreeReader.read(environment, handlerNames, errors), errors);
    if (!errors.isEmpty()) {
      throw new ConfigException(errors);
    }
    return properties;
  }

  /** Returns the path that precedes a source's name, with a leading and a trailing slash. */
  String getPathPrefix() {
    return prefix;
  }

  /** Returns whether Belay stores its tables in the application's database. */
  boolean usesApplicationDatabase() {
    return !settings.containsKey("database");
  }

  /**
   * Returns a supplier that calls {@code supplier}, or throws {@link IllegalStateException} if
   * Belay has its own database.
   */
  <T> Supplier<T> wrapWithApplicationDatabaseCheck(Supplier<T> supplier) {
    return () -> {
      if (!usesApplicationDatabase()) {
        throw new IllegalStateException(
            "The inbox and the outbox require Belay's tables in the application's PostgreSQL database. Remove belay.database.");
      }
      return supplier.get();
    };
  }

  void applyTo(BelayBuilder builder) {
    settings.forEach(builder::set);
    sources.forEach(
        (name, values) -> builder.source(name, options -> values.forEach(options::set)));
    destinations.forEach(
        (name, values) -> builder.destination(name, options -> values.forEach(options::set)));
  }

  private Map<String, Map<String, Object>> removeSection(String key, List<String> errors) {
    var section = new LinkedHashMap<String, Map<String, Object>>();
    toStringKeyedMap(key, settings.remove(key), errors)
        .forEach(
            (name, entry) -> section.put(name, toStringKeyedMap(key + "." + name, entry, errors)));
    return section;
  }

  private static Map<String, Object> toStringKeyedMap(
      String path, @Nullable Object value, List<String> errors) {
    var values = new LinkedHashMap<String, Object>();
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, item) -> values.put(key.toString(), item));
    } else if (value != null && !value.equals("")) {
      errors.add("belay." + path + " must be a map of keys and values.");
    }
    return values;
  }
}
