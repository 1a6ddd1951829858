package dev.belay.server.portal;

import dev.belay.internal.crypto.Sha256;
import dev.belay.model.OperationException;
import dev.belay.server.web.DisplayFormat;
import dev.belay.server.web.PageRequestContext;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of a form that edits a map, such as an endpoint's custom headers. */
public record NameValueRows(List<Row> rows) {
  static final NameValueRows EMPTY = new NameValueRows(List.of());

  /** If {@code isHidden}, the stored value is not shown, and an empty {@code value} keeps it. */
  public record Row(String name, String value, boolean isHidden) {}

  static NameValueRows of(Map<String, String> visibleValues, Collection<String> hiddenNames) {
    return new NameValueRows(
        Stream.concat(
                visibleValues.entrySet().stream()
                    .map(entry -> new Row(entry.getKey(), entry.getValue(), false)),
                hiddenNames.stream().map(name -> new Row(name, "", true)))
            .toList());
  }

  /** Hides each value that a text input would alter, such as one with a line break. */
  static NameValueRows of(Map<String, String> values) {
    return new NameValueRows(
        new TreeMap<>(values)
            .entrySet().stream()
                .map(entry ->
                    entry.getValue().equals(entry.getValue().strip().replaceAll("[\r\n]", ""))
                        ? new Row(entry.getKey(), entry.getValue(), false)
                        : new Row(entry.getKey(), "", true))
                .toList());
  }

  /** Reads the fields {@code PREFIX_name} and {@code PREFIX_value}, and omits empty rows. */
  static NameValueRows read(PageRequestContext request, String prefix, NameValueRows storedRows) {
    List<String> names = request.parameters().getAll(prefix + "_name");
    List<String> values = request.parameters().getAll(prefix + "_value");
    return new NameValueRows(
        IntStream.range(0, Math.min(names.size(), values.size()))
            .mapToObj(index -> {
              // A name that is pasted from an HTTP request ends with a colon.
              String name = names.get(index).strip().replaceFirst(":$", "");
              return new Row(name, values.get(index).strip(), storedRows.hasHiddenValue(name));
            })
            .filter(row -> !row.name().isEmpty() || !row.value().isEmpty())
            .toList());
  }

  private boolean hasHiddenValue(String name) {
    return rows.stream().anyMatch(row -> row.isHidden() && row.name().equalsIgnoreCase(name));
  }

  /**
   * Returns the rows as a map, with each kept value from {@code storedValues}.
   *
   * @param rowLabel what a row is called in an error message, such as "header"
   */
  Map<String, String> toMap(String rowLabel, Map<String, String> storedValues) {
    var values = new LinkedHashMap<String, String>();
    for (Row row : rows) {
      if (row.name().isEmpty()) {
        throw OperationException.invalid("A %s has a value but no name.".formatted(rowLabel));
      }
      boolean keepsValue = row.isHidden() && row.value().isEmpty();
      String value = keepsValue ? storedValues.getOrDefault(row.name(), "") : row.value();
      if (values.put(row.name(), value) != null) {
        throw OperationException.invalid(
            "The %s \"%s\" is listed twice."
                .formatted(rowLabel, DisplayFormat.formatText(row.name())));
      }
    }
    return values;
  }

  /** Returns a digest of the names and the visible values, for a conditional update. */
  String computeVersion() {
    String[] texts =
        rows.stream().flatMap(row -> Stream.of(row.name(), row.value())).toArray(String[]::new);
    return HexFormat.of().formatHex(Sha256.hashStrings(texts), 0, 16);
  }
}
