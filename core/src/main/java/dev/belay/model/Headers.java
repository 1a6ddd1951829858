package dev.belay.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Immutable HTTP headers that preserve order and spelling. Names are case-insensitive and may
 * repeat.
 */
public final class Headers {
  /** The instance with no headers. */
  public static final Headers NONE = new Headers(List.of());

  private final List<String> namesAndValues;

  private Headers(List<String> namesAndValues) {
    this.namesAndValues = namesAndValues;
  }

  /**
   * Creates headers from alternating names and values.
   *
   * @throws IllegalArgumentException if the number of arguments is odd
   */
  public static Headers of(String... namesAndValues) {
    if (namesAndValues.length % 2 != 0) {
      throw new IllegalArgumentException(
          "namesAndValues must have an even length, but has " + namesAndValues.length);
    }
    return new Headers(List.of(namesAndValues));
  }

  /** Copies names and values in iteration order. A name may occur in several entries. */
  public static Headers copyOf(Iterable<? extends Map.Entry<String, String>> entries) {
    var namesAndValues = new ArrayList<String>(24);
    for (var entry : entries) {
      namesAndValues.add(entry.getKey());
      namesAndValues.add(entry.getValue());
    }
    return new Headers(namesAndValues);
  }

  /** Returns the first value of {@code name}, or null if there is none. */
  public @Nullable String getFirst(String name) {
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      if (namesAndValues.get(i).equalsIgnoreCase(name)) {
        return namesAndValues.get(i + 1);
      }
    }
    return null;
  }

  /**
   * Returns the values of {@code name} in order, in a new list. Commas in a value do not split it.
   */
  public List<String> getAll(String name) {
    var values = new ArrayList<String>(1);
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      if (namesAndValues.get(i).equalsIgnoreCase(name)) {
        values.add(namesAndValues.get(i + 1));
      }
    }
    return values;
  }

  /**
   * Passes each name and value to {@code action} in order, once for each value of a repeated name.
   */
  public void forEach(BiConsumer<String, String> action) {
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      action.accept(namesAndValues.get(i), namesAndValues.get(i + 1));
    }
  }

  /** Returns a copy without the headers whose name matches {@code isExcluded}. */
  public Headers without(Predicate<String> isExcluded) {
    var retainedEntries = new ArrayList<String>(namesAndValues.size() + 2);
    forEach((name, value) -> {
      if (!isExcluded.test(name)) {
        retainedEntries.add(name);
        retainedEntries.add(value);
      }
    });
    return new Headers(retainedEntries);
  }

  /** Returns a copy in which {@code value} is the only value of {@code name}. */
  public Headers with(String name, String value) {
    Headers copy = without(name::equalsIgnoreCase);
    copy.namesAndValues.add(name);
    copy.namesAndValues.add(value);
    return copy;
  }

  /**
   * Returns these headers followed by {@code others}. A name that occurs in both keeps all of its
   * values.
   */
  public Headers append(Headers others) {
    var combinedEntries =
        new ArrayList<String>(namesAndValues.size() + others.namesAndValues.size());
    combinedEntries.addAll(namesAndValues);
    combinedEntries.addAll(others.namesAndValues);
    return new Headers(combinedEntries);
  }

  /** Returns how many headers there are, with repeated names counted each time. */
  public int countHeaders() {
    return namesAndValues.size() / 2;
  }

  /** Returns the total length of the names and values. */
  public int countCharacters() {
    int count = 0;
    for (int i = 0; i < namesAndValues.size(); i++) {
      count += namesAndValues.get(i).length();
    }
    return count;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Headers headers && namesAndValues.equals(headers.namesAndValues);
  }

  @Override
  public int hashCode() {
    return namesAndValues.hashCode();
  }

  /** Returns only the names, because values may be credentials. */
  @Override
  public String toString() {
    var names = new StringJoiner(", ", "Headers[", "]");
    forEach((name, _) -> names.add(name));
    return names.toString();
  }
}
