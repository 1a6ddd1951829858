package dev.belay.internal.store.jdbc;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement that is executed for many parameter rows. The SQL refers to a value as {@code
 * :columnName}. SQLite executes the statement once per small batch of rows; PostgreSQL executes it
 * once, with one array parameter per column.
 *
 * <p>Columns are declared as {@code seq bigint, source text}, in the order of a row's values. In an
 * update or a delete, the table's alias is {@code t}, and rows are matched by the first column. One
 * column may be marked as holding large values: {@code body bytea large}.
 */
public final class BulkStatement {
  private static final Pattern PARAMETER_PATTERN = Pattern.compile("(?<!:):([a-z_0-9]+)");

  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    SELECT
  }

  private final Kind kind;
  private final List<String> columnNames;
  private final List<String> columnTypes;
  private final String sqlPrefix;
  private final String sqlSuffix;
  private final int largeColumnIndex;

  private BulkStatement(Kind kind, String columns, String sqlPrefix, String sqlSuffix) {
    List<String[]> declarations =
        Stream.of(columns.strip().split(",\\s*")).map(column -> column.split(" ")).toList();
    this.kind = kind;
    this.columnNames = declarations.stream().map(column -> column[0]).toList();
    this.columnTypes = declarations.stream().map(column -> column[1]).toList();
    this.largeColumnIndex =
        declarations.stream().map(column -> column[column.length - 1]).toList().indexOf("large");
    this.sqlPrefix = sqlPrefix;
    this.sqlSuffix =
        kind == Kind.UPDATE || kind == Kind.DELETE
            ? "WHERE t.%1$s = :%1$s %2$s".formatted(columnNames.getFirst(), sqlSuffix)
            : sqlSuffix;
  }

  public static BulkStatement insert(String table, String columns, String conflictClause) {
    return new BulkStatement(Kind.INSERT, columns, "INSERT INTO " + table, conflictClause);
  }

  public static BulkStatement update(
      String table, String columns, String setClause, String extraCondition) {
    return new BulkStatement(
        Kind.UPDATE, columns, "UPDATE " + table + " AS t SET " + setClause, extraCondition);
  }

  public static BulkStatement delete(String table, String columns, String extraCondition) {
    return new BulkStatement(
        Kind.DELETE, columns, "DELETE FROM " + table + " AS t", extraCondition);
  }

  public static BulkStatement select(String parameterColumns, String query) {
    return new BulkStatement(Kind.SELECT, parameterColumns, query, "");
  }

  public Kind getKind() {
    return kind;
  }

  public List<String> getColumnNames() {
    return columnNames;
  }

  public List<String> getColumnTypes() {
    return columnTypes;
  }

  public String getSqlPrefix() {
    return sqlPrefix;
  }

  public String getSqlSuffix() {
    return sqlSuffix;
  }

  /** Returns the size of {@code row}'s value in the large column, or zero if there is none. */
  public int getLargeValueBytes(@Nullable Object[] row) {
    return largeColumnIndex >= 0 && row[largeColumnIndex] instanceof byte[] bytes
        ? bytes.length
        : 0;
  }

  public static @Nullable Object[] toRow(@Nullable Object... values) {
    return values;
  }

  /**
   * Returns {@code text} with each {@code :column} replaced by the result of {@code
   * replacementForColumn}.
   */
  public static String replaceParameters(String text, UnaryOperator<String> replacementForColumn) {
    return PARAMETER_PATTERN
        .matcher(text)
        .replaceAll(match -> replacementForColumn.apply(match.group(1)));
  }
}
