package dev.belay.internal.config.yaml;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.text.DurationFormat;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a configuration, before any value is converted or validated. */
sealed interface ConfigValue {
  /**
   * A value and the line number of its key or list marker, which is zero if the value is not from a
   * file.
   */
  record Entry(int line, ConfigValue value) {}

  /** The value of a key that has nothing after its colon. */
  record Blank() implements ConfigValue {}

  /**
   * A single value. {@code expandsVariables} is true only for text from a file, so that a secret
   * set in code is never expanded.
   */
  record Scalar(String rawText, boolean expandsVariables) implements ConfigValue {}

  record Sequence(List<Entry> items) implements ConfigValue {}

  record Mapping(Map<String, Entry> entries) implements ConfigValue {}

  /** Converts nested maps and collections. Any other object becomes a scalar. */
  static ConfigValue of(@Nullable Object value) {
    return switch (value) {
      case null -> new Blank();
      case Map<?, ?> map -> {
        var entries = new LinkedHashMap<String, Entry>();
        map.forEach((key, item) -> entries.put(String.valueOf(key), new Entry(0, of(item))));
        yield new Mapping(entries);
      }
      case Collection<?> items ->
          new Sequence(items.stream().map(item -> new Entry(0, of(item))).toList());
      case Duration duration -> of(DurationFormat.format(duration));
      case Secret secret -> of(secret.reveal());
      default -> new Scalar(value.toString(), false);
    };
  }
}
