package dev.belay.internal.store.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Translates and executes the portable SQL on one database engine. Tables are written as {@code
 * belay.name}, and:
 *
 * <ul>
 *   <li>{@code x {in}} tests {@code x} against a collection that is bound as one value;
 *   <li>{@code {lock t}} locks the rows read from {@code t}, on an engine with concurrent writers;
 *   <li>{@code {indexed e.key}} is an equality that the search indexes can serve, whose value is
 *       bound twice;
 *   <li>{@code {events by tenant}} is the events table, for a query that filters by one tenant.
 * </ul>
 *
 * <p>Frequent queries use {@code LIMIT ? + 0}, because SQLite recompiles a query when a plain limit
 * parameter changes.
 */
public interface SqlDialect {
  String EVENTS_BY_TENANT = "{events by tenant}";
  Pattern LOCK_PATTERN = Pattern.compile("\\{lock (\\w+)}");
  Pattern INDEXED_PATTERN = Pattern.compile("\\{indexed ([\\w.]+)}");

  String translate(String statement);

  DedupeKeyStore getDedupeKeyStore();

  /** Binds a UUID or a collection, for which JDBC has no portable representation. */
  void bind(PreparedStatement statement, int parameterIndex, Object value) throws SQLException;

  UUID readUuid(ResultSet resultSet, int columnIndex) throws SQLException;

  @Nullable String readText(ResultSet resultSet, int columnIndex) throws SQLException;

  /** Returns the maximum bytes of one value that a query should read. */
  int getMaxChunkBytes();

  /** Executes {@code bulkStatement} for {@code rows}, and returns the count of changed rows. */
  int updateBulk(SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException;

  <T> List<T> queryBulk(
      SqlConnection sql,
      BulkStatement bulkStatement,
      List<@Nullable Object[]> rows,
      RowCursor.RowMapper<T> rowMapper)
      throws SQLException;
}
