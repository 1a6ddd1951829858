package dev.belay.internal.store.jdbc;

import dev.belay.model.ExternallyNamed;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC connection with a cache of prepared statements, which translates SQL with a {@link
 * SqlDialect}. Not thread-safe.
 */
public final class SqlConnection implements AutoCloseable {
  private static final int MAX_CACHED_STATEMENTS = 200;

  private final Connection connection;
  private final SqlDialect dialect;
  private final Map<String, PreparedStatement> statementCache = new HashMap<>();

  public SqlConnection(Connection connection, SqlDialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  public Connection getConnection() {
    return connection;
  }

  public DedupeKeyStore getDedupeKeyStore() {
    return dialect.getDedupeKeyStore();
  }

  public int getMaxChunkBytes() {
    return dialect.getMaxChunkBytes();
  }

  public int update(String statement, @Nullable Object... values) throws SQLException {
    return bind(prepare(statement), 0, values).executeUpdate();
  }

  public <T> List<T> queryList(
      String query, RowCursor.RowMapper<T> rowMapper, @Nullable Object... values)
      throws SQLException {
    return executeQuery(bind(prepare(query), 0, values), rowMapper);
  }

  public <T> List<T> executeQuery(PreparedStatement query, RowCursor.RowMapper<T> rowMapper)
      throws SQLException {
    try (ResultSet resultSet = query.executeQuery()) {
      var rows = new ArrayList<T>();
      while (resultSet.next()) {
        rows.add(rowMapper.mapRow(new RowCursor(resultSet, dialect)));
      }
      return rows;
    }
  }

  /** Streams the rows of a result that is too large for memory. */
  public void forEachRow(String query, RowCursor.RowVisitor visitor) throws SQLException {
    try (ResultSet resultSet = prepare(query).executeQuery()) {
      while (resultSet.next()) {
        visitor.visit(new RowCursor(resultSet, dialect));
      }
    }
  }

  public <T> Optional<T> queryFirst(
      String query, RowCursor.RowMapper<T> rowMapper, @Nullable Object... values)
      throws SQLException {
    return queryList(query, rowMapper, values).stream().findFirst();
  }

  /** Returns the first column of the first row, or zero if it is null or there is no row. */
  public long queryLong(String query, @Nullable Object... values) throws SQLException {
    return queryFirst(query, RowCursor::readLong, values).orElse(0L);
  }

  public int updateBulk(BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    return rows.isEmpty() ? 0 : dialect.updateBulk(this, bulkStatement, rows);
  }

  public <T> List<T> queryBulk(
      BulkStatement bulkStatement, List<@Nullable Object[]> rows, RowCursor.RowMapper<T> rowMapper)
      throws SQLException {
    return rows.isEmpty() ? List.of() : dialect.queryBulk(this, bulkStatement, rows, rowMapper);
  }

  public PreparedStatement prepare(String statementText) throws SQLException {
    PreparedStatement statement = statementCache.get(statementText);
    if (statement == null) {
      if (statementCache.size() == MAX_CACHED_STATEMENTS) {
        close();
      }
      statement = connection.prepareStatement(dialect.translate(statementText));
      statementCache.put(statementText, statement);
    }
    return statement;
  }

  /**
   * Binds {@code values} to the parameters of {@code statement}, starting at the parameter index
   * {@code offset + 1}.
   */
  public PreparedStatement bind(PreparedStatement statement, int offset, @Nullable Object[] values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = toStoredValue(values[i]);
      if (value instanceof UUID || value instanceof Collection) {
        dialect.bind(statement, offset + i + 1, value);
      } else {
        statement.setObject(offset + i + 1, value);
      }
    }
    return statement;
  }

  /** Converts {@code value} to the form in which it is stored. */
  public static @Nullable Object toStoredValue(@Nullable Object value) {
    if (value instanceof String text) {
      return TextCodec.encode(text);
    }
    if (value instanceof Instant time) {
      return time.toEpochMilli();
    }
    return value instanceof Enum ? ((ExternallyNamed) value).getExternalName() : value;
  }

  /** Closes the cached statements, but not the connection. */
  @Override
  public void close() throws SQLException {
    List<PreparedStatement> statements = List.copyOf(statementCache.values());
    statementCache.clear();
    for (PreparedStatement statement : statements) {
      statement.close();
    }
  }
}
