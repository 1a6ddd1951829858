package dev.belay.cli.output;

import dev.belay.internal.text.LogSanitizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Prints an array of JSON objects as aligned columns of text. */
public final class TablePrinter {
  private static final int MAX_CELL_WIDTH = 60;

  private final Map<String, Function<JsonNode, String>> formattersByHeading = new LinkedHashMap<>();

  /** The columns that have been printed, each with its widest cell so far. */
  private final Map<String, Integer> widthsByHeading = new HashMap<>();

  public TablePrinter addColumn(String heading, String fieldName) {
    return addColumn(heading, row -> CellFormat.formatText(row.path(fieldName)));
  }

  public TablePrinter addColumn(String heading, Function<JsonNode, String> formatter) {
    formattersByHeading.put(heading, formatter);
    return this;
  }

  public TablePrinter addTimeColumn(String heading, String fieldName) {
    return addColumn(heading, row -> CellFormat.formatTime(row.path(fieldName)));
  }

  /**
   * Prints {@code rows}, omitting columns that are empty in every row. Cells are truncated to
   * {@link #MAX_CELL_WIDTH}, except in the last column.
   */
  public void printRows(CommandContext context, JsonNode rows) {
    widthsByHeading.clear();
    appendRows(context, rows);
  }

  /**
   * Like {@link #printRows}, but continues the table that was printed before. It repeats the
   * headings only if a column is added or widened.
   */
  public void appendRows(CommandContext context, JsonNode rows) {
    Map<String, Integer> previousWidths = Map.copyOf(widthsByHeading);
    var lines = Stream.generate(StringBuilder::new).limit(rows.size() + 1L).toList();
    int remainingColumnCount = formattersByHeading.size();
    for (var column : formattersByHeading.entrySet()) {
      int maxWidth = --remainingColumnCount == 0 ? Integer.MAX_VALUE : MAX_CELL_WIDTH;
      var cells = new ArrayList<>(List.of(column.getKey()));
      rows.forEach(row -> cells.add(LogSanitizer.sanitize(column.getValue().apply(row), maxWidth)));
      if (!previousWidths.containsKey(column.getKey())
          && cells.stream().skip(1).allMatch(CellFormat.EMPTY_CELL::equals)) {
        continue;
      }
      int cellWidth = cells.stream().mapToInt(String::length).max().orElseThrow();
      int width = widthsByHeading.merge(column.getKey(), cellWidth, Math::max) + 2;
      for (int i = 0; i < cells.size(); i++) {
        lines.get(i).append(cells.get(i)).append(" ".repeat(width - cells.get(i).length()));
      }
    }
    lines.stream()
        .skip(!previousWidths.isEmpty() && previousWidths.equals(widthsByHeading) ? 1 : 0)
        .forEach(line -> context.printLine(line.toString().stripTrailing()));
  }
}
