package dev.belay.spring;

import static dev.belay.internal.text.EditDistance.countEdits;

import dev.belay.internal.text.LogSanitizer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Selects the system properties and environment variables that are meant for Belay. Build tools and
 * platforms set others with the same prefix, such as {@code belay.version} and {@code BELAY_PORT}.
 */
final class ProcessPropertyFilter {

  /**
   * Variables that are not configuration keys. The auto-configuration's condition reads
   * BELAY_ENABLED, and workers read BELAY_DESTINATION.
   */
  private static final Set<String> NON_CONFIG_VARIABLES =
      Set.of("BELAY_ENABLED", "BELAY_DESTINATION");

  /**
   * The key length from which a name at an edit distance of 2 counts as a misspelling. For shorter
   * keys, the maximum distance is 1.
   */
  private static final int LONG_KEY_LENGTH = 8;

  private final Predicate<String> isReferencedByPlaceholder;
  private final List<String> errors;

  /**
   * Creates a filter.
   *
   * @param isReferencedByPlaceholder tests whether a placeholder uses a name, in which case the
   *     name is not a misspelling
   * @param errors receives an error for each misspelled name
   */
  ProcessPropertyFilter(Predicate<String> isReferencedByPlaceholder, List<String> errors) {
    this.isReferencedByPlaceholder = isReferencedByPlaceholder;
    this.errors = errors;
  }

  static boolean appliesTo(PropertySource<?> source) {
    return source instanceof SystemEnvironmentPropertySource
        || source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
  }

  /** Returns whether to read {@code name}, and adds an error if it looks like a misspelled key. */
  boolean accept(String name, List<Object> path) {
    if (!path.isEmpty() && isKnownPath(path)) {
      return true;
    }
    if ((name.startsWith("belay.") || name.startsWith("BELAY_"))
        && !NON_CONFIG_VARIABLES.contains(name)) {
      findSimilarKey(name.substring("belay.".length()))
          .filter(_ -> !isReferencedByPlaceholder.test(name))
          .ifPresent(key ->
              errors.add(
                  "%s is not a known key. Did you mean \"%s\"?"
                      .formatted(LogSanitizer.sanitize(name), key)));
    }
    return false;
  }

  /**
   * Returns whether {@code path} is a known top-level key, a list item of such a key, or any key
   * under a section. The configuration reader validates the keys under a section.
   */
  private static boolean isKnownPath(List<Object> path) {
    String key = path.getFirst().toString();
    return PropertyKeys.SECTIONS.contains(key)
        || (PropertyKeys.ALL.contains(key) && (path.size() == 1 || path.get(1) instanceof Integer));
  }

  private static Optional<String> findSimilarKey(String name) {
    String firstSegment = name.split("[._\\[]", 2)[0];
    return PropertyKeys.ALL.stream()
        .filter(key -> isSimilar(PropertyKeys.SECTIONS.contains(key) ? firstSegment : name, key))
        .findFirst();
  }

  private static boolean isSimilar(String name, String key) {
    return countEdits(PropertyPathParser.normalizeKey(name), PropertyPathParser.normalizeKey(key))
        <= (key.length() < LONG_KEY_LENGTH ? 1 : 2);
  }
}
