package dev.belay.spring;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Collects the {@code belay.*} properties into nested maps and lists. Spring's binder is
 * unsuitable: when binding a map, it merges lists item by item, splits keys at dots and drops other
 * punctuation.
 */
final class PropertyTreeReader {
  private PropertyTreeReader() {}

  /**
   * Reads the properties. As in Spring, a property source overrides later ones key by key, and
   * replaces a list entirely.
   */
  static Map<String, Object> read(
      ConfigurableEnvironment environment, List<String> handlerNames, List<String> errors) {
    List<PropertySource<?>> sources =
        environment.getPropertySources().stream()
            .filter(source ->
                !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
            .toList();
    var pathParser = new PropertyPathParser(handlerNames);
    sources.stream()
        .filter(source -> !(source instanceof SystemEnvironmentPropertySource))
        .flatMap(PropertyTreeReader::listPropertyNames)
        .forEach(pathParser::recordSpellings);
    var filter =
        new ProcessPropertyFilter(name -> isReferencedByPlaceholder(name, sources), errors);
    Object merged = Map.of();
    for (PropertySource<?> source : sources) {
      var sourceTree = new LinkedHashMap<Object, Object>();
      for (String name : listPropertyNames(source).toList()) {
        List<Object> path =
            source instanceof SystemEnvironmentPropertySource
                ? pathParser.parseEnvironmentVariable(name)
                : PropertyPathParser.parseProperty(name);
        if (ProcessPropertyFilter.appliesTo(source) ? filter.accept(name, path) : !path.isEmpty()) {
          putAtPath(sourceTree, path, new PropertyValue(name, path, source));
        }
      }
      merged = mergeTrees(merged, convertIndexedMapsToLists(sourceTree));
    }
    var tree = new LinkedHashMap<String, Object>();
    ((Map<?, ?>) merged)
        .forEach((key, value) -> tree.put(key.toString(), resolveValues(value, sources, errors)));
    return tree;
  }

  private static boolean isReferencedByPlaceholder(String name, List<PropertySource<?>> sources) {
    Pattern placeholder = Pattern.compile(Pattern.quote("${" + name) + "[:}]");
    return sources.stream()
        .flatMap(
            source -> listPropertyNames(source).map(key -> String.valueOf(source.getProperty(key))))
        .anyMatch(placeholder.asPredicate());
  }

  private static Stream<String> listPropertyNames(PropertySource<?> source) {
    return source instanceof EnumerablePropertySource<?> enumerableSource
        ? Stream.of(enumerableSource.getPropertyNames())
        : Stream.empty();
  }

  // The casts are safe, because this class creates every map in the tree.
  @SuppressWarnings("unchecked")
  private static void putAtPath(Map<Object, Object> root, List<Object> path, PropertyValue value) {
    Map<Object, Object> parent = root;
    for (Object key : path.subList(0, path.size() - 1)) {
      parent =
          (Map<Object, Object>)
              parent.compute(
                  key, (_, existing) -> existing instanceof Map ? existing : new LinkedHashMap<>());
    }
    parent.putIfAbsent(path.getLast(), value);
  }

  private static Object convertIndexedMapsToLists(Object node) {
    if (!(node instanceof Map<?, ?> map)) {
      return node;
    }
    boolean isList = !map.isEmpty() && map.keySet().stream().allMatch(Integer.class::isInstance);
    Map<Object, Object> converted = isList ? new TreeMap<>() : new LinkedHashMap<>();
    map.forEach((key, value) -> converted.put(key, convertIndexedMapsToLists(value)));
    return isList ? List.copyOf(converted.values()) : converted;
  }

  private static Object mergeTrees(Object overrides, Object defaults) {
    if (overrides instanceof Map<?, ?> overrideMap && defaults instanceof Map<?, ?> defaultMap) {
      var merged = new LinkedHashMap<Object, Object>(defaultMap);
      overrideMap.forEach((key, value) ->
          merged.merge(
              key, value, (existing, overrideValue) -> mergeTrees(overrideValue, existing)));
      return merged;
    }
    return overrides;
  }

  /**
   * Resolves the placeholders in every value under {@code node}. It runs after merging, so that a
   * placeholder in an overridden value need not be set.
   */
  private static Object resolveValues(
      Object node, List<PropertySource<?>> sources, List<String> errors) {
    if (node instanceof Map<?, ?> map) {
      var resolved = new LinkedHashMap<Object, Object>();
      map.forEach((key, value) -> resolved.put(key, resolveValues(value, sources, errors)));
      return resolved;
    }
    return node instanceof List<?> list
        ? list.stream().map(item -> resolveValues(item, sources, errors)).toList()
        : ((PropertyValue) node).resolve(sources, errors);
  }
}
