package dev.belay.internal.provider.request;

import dev.belay.internal.text.LogSanitizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Text with placeholders in braces, such as <code>{timestamp}.{body}</code>.
 *
 * @param literals the text around the placeholders, with one more element than {@code locations}
 */
public record ValueTemplate(List<String> literals, List<ValueLocation> locations) {
  // Matches a placeholder. Braces that enclose a double quote are literal JSON, not a placeholder.
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}\"]+)}");

  public static ValueTemplate of(ValueLocation location) {
    return new ValueTemplate(List.of("", ""), List.of(location));
  }

  /**
   * Parses a template whose placeholders are selectors or {@code placeholderNames}.
   *
   * @throws IllegalArgumentException if it has any other placeholder
   */
  public static ValueTemplate parse(String text, List<String> placeholderNames) {
    var literals = new ArrayList<String>();
    var locations = new ArrayList<ValueLocation>();
    Matcher matcher = PLACEHOLDER.matcher(text);
    int offset = 0;
    while (matcher.find()) {
      literals.add(text.substring(offset, matcher.start()));
      locations.add(parsePlaceholder(matcher.group(1).strip(), placeholderNames));
      offset = matcher.end();
    }
    literals.add(text.substring(offset));
    return new ValueTemplate(List.copyOf(literals), List.copyOf(locations));
  }

  private static ValueLocation parsePlaceholder(String text, List<String> placeholderNames) {
    if (placeholderNames.contains(text)) {
      return ValueLocation.ofName(text);
    }
    if (placeholderNames.isEmpty() || text.startsWith("/") || text.contains(":")) {
      return ValueLocation.parse(text);
    }
    throw new IllegalArgumentException(
        "{%s} is not known. Use a selector, or one of {%s}."
            .formatted(LogSanitizer.sanitize(text, 60), String.join("}, {", placeholderNames)));
  }

  public boolean hasPlaceholder(String name) {
    return locations.contains(ValueLocation.ofName(name));
  }

  /** Returns this template with every placeholder {@code name} replaced by {@code value}. */
  public ValueTemplate withValue(String name, String value) {
    int index = locations.indexOf(ValueLocation.ofName(name));
    if (index < 0) {
      return this;
    }
    var newLiterals = new ArrayList<>(literals);
    var newLocations = new ArrayList<>(locations);
    newLocations.remove(index);
    newLiterals.set(index, literals.get(index) + value + newLiterals.remove(index + 1));
    return new ValueTemplate(newLiterals, newLocations).withValue(name, value);
  }

  /** Returns the text with its placeholders replaced. A null value becomes an empty string. */
  public String render(Function<ValueLocation, @Nullable String> valueResolver) {
    if (locations.size() == 1 && literals.get(0).isEmpty() && literals.get(1).isEmpty()) {
      return Objects.requireNonNullElse(valueResolver.apply(locations.getFirst()), "");
    }
    var text = new StringBuilder(literals.get(0));
    for (int i = 0; i < locations.size(); i++) {
      text.append(Objects.requireNonNullElse(valueResolver.apply(locations.get(i)), ""));
      text.append(literals.get(i + 1));
    }
    return text.toString();
  }
}
