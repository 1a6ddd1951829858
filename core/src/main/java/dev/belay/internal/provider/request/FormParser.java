package dev.belay.internal.provider.request;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses and filters the URL-encoded fields of a query or a body. */
public final class FormParser {
  /**
   * No provider sends more fields than this limit, and parsed fields take far more memory than
   * their text.
   */
  static final int MAX_FIELDS = 10_000;

  private FormParser() {}

  /**
   * Returns the decoded values by name, or null if there are more than {@code MAX_FIELDS} fields.
   */
  public static @Nullable Map<String, List<String>> parse(String encoded) {
    String[] pairs = encoded.split("&", MAX_FIELDS + 1);
    if (pairs.length > MAX_FIELDS) {
      return null;
    }
    var fields = new HashMap<String, List<String>>();
    for (String pair : pairs) {
      int equalsIndex = pair.indexOf('=');
      fields
          .computeIfAbsent(parseName(pair), _ -> new ArrayList<>(1))
          .add(equalsIndex < 0 ? "" : PercentDecoder.decode(pair.substring(equalsIndex + 1)));
    }
    return fields;
  }

  /**
   * Returns {@code query} without the fields in {@code names} and otherwise unchanged, or null if
   * nothing remains.
   */
  public static @Nullable String removeFields(@Nullable String query, Set<String> names) {
    if (query == null || names.isEmpty()) {
      return query;
    }
    String remainingQuery =
        Stream.of(query.split("&", -1))
            .filter(pair -> !names.contains(parseName(pair)))
            .map(pair -> removeSemicolonSeparatedFields(pair, names))
            .collect(Collectors.joining("&"));
    return remainingQuery.isEmpty() ? null : remainingQuery;
  }

  /**
   * Removes the fields in {@code names} from within {@code pair}, because some frameworks also
   * split a query at semicolons.
   */
  private static String removeSemicolonSeparatedFields(String pair, Set<String> names) {
    return Stream.of(pair.split(";", -1))
        .filter(segment -> !names.contains(parseName(segment)))
        .collect(Collectors.joining(";"));
  }

  private static String parseName(String pair) {
    int equalsIndex = pair.indexOf('=');
    return PercentDecoder.decode(equalsIndex < 0 ? pair : pair.substring(0, equalsIndex));
  }
}
