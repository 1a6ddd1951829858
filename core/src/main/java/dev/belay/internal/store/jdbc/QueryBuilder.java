package dev.belay.internal.store.jdbc;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds a query whose WHERE clause depends on its arguments, and keeps the values in the order of
 * their parameters.
 */
public final class QueryBuilder {
  private final StringBuilder queryText = new StringBuilder();
  private final List<@Nullable Object> values = new ArrayList<>();
  private boolean hasConditions;

  /** Starts with {@code selectFrom}, which is all of the query that precedes its WHERE clause. */
  public QueryBuilder(String selectFrom, @Nullable Object... values) {
    append(selectFrom, values);
  }

  /** Adds {@code condition} with AND. Does nothing if any of {@code conditionValues} is null. */
  public QueryBuilder where(String condition, @Nullable Object... conditionValues) {
    if (!Arrays.asList(conditionValues).contains(null)) {
      append((hasConditions ? "AND " : "WHERE ") + condition, conditionValues);
      hasConditions = true;
    }
    return this;
  }

  /** Appends {@code text}, such as the clauses that follow the last condition. */
  public QueryBuilder append(String text, @Nullable Object... textValues) {
    queryText.append(text).append(' ');
    Collections.addAll(values, textValues);
    return this;
  }

  /** Appends ORDER BY, and the LIMIT that {@code pageRequest} needs. */
  public QueryBuilder orderByAndLimit(String sortKeys, PageRequest pageRequest) {
    return append("ORDER BY " + sortKeys + " LIMIT ?", pageRequest.getFetchSize());
  }

  /**
   * Appends the condition, ORDER BY and LIMIT of a page that is sorted by {@code expression}, in
   * the direction of {@code pageRequest}.
   *
   * @param cursorValue the expression's value in the last item of the previous page, if there is
   *     one
   */
  public QueryBuilder selectPage(
      String expression, @Nullable Object cursorValue, PageRequest pageRequest) {
    return where(expression + (pageRequest.ascending() ? " > ?" : " < ?"), cursorValue)
        .orderByAndLimit(expression + (pageRequest.ascending() ? "" : " DESC"), pageRequest);
  }

  public boolean hasConditions() {
    return hasConditions;
  }

  public String toSql() {
    return queryText.toString();
  }

  public @Nullable Object[] getValues() {
    return values.toArray();
  }

  public <T> List<T> queryList(SqlConnection sql, RowCursor.RowMapper<T> rowMapper)
      throws SQLException {
    return sql.queryList(toSql(), rowMapper, getValues());
  }

  public long queryLong(SqlConnection sql) throws SQLException {
    return sql.queryLong(toSql(), getValues());
  }

  /** Reads a page sorted by the text column {@code column}, whose last value is the cursor. */
  public <T> Page<T> queryPage(
      SqlConnection sql,
      String column,
      PageRequest pageRequest,
      RowCursor.RowMapper<T> rowMapper,
      Function<T, String> columnExtractor)
      throws SQLException {
    selectPage(column, pageRequest.cursor(), pageRequest);
    return Page.createWithExclusiveCursor(
        queryList(sql, rowMapper), pageRequest.limit(), columnExtractor);
  }
}
