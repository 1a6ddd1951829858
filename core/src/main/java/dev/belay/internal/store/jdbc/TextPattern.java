package dev.belay.internal.store.jdbc;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A case-sensitive pattern for a text column.
 *
 * @param literals the texts that a value contains in this order, from its start to its end, with
 *     any text between them
 */
public record TextPattern(List<String> literals) {
  private static final Pattern WILDCARD = Pattern.compile("(?<!\\\\)\\*");

  /** Returns the pattern of the values that start with {@code prefix}. */
  public static TextPattern ofPrefix(String prefix) {
    return new TextPattern(List.of(prefix, ""));
  }

  /** Parses a text in which {@code *} matches any text, and {@code \*} matches an asterisk. */
  public static TextPattern parseWildcards(String text) {
    return new TextPattern(
        text.indexOf('*') < 0
            ? List.of(text)
            : Stream.of(WILDCARD.split(text, -1)).map(part -> part.replace("\\*", "*")).toList());
  }

  public boolean hasWildcard() {
    return literals.size() > 1;
  }

  /** Returns the text before the first wildcard, or the only matching value if there is none. */
  public String getPrefix() {
    return literals.getFirst();
  }

  /** Joins the literals, each escaped by {@code escaper}, with an engine's {@code wildcard}. */
  public String format(String wildcard, UnaryOperator<String> escaper) {
    return literals.stream().map(escaper).collect(Collectors.joining(wildcard));
  }
}
