package dev.belay.internal.store.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.SqlDialect;
import dev.belay.internal.store.jdbc.TextCodec;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * The SQLite dialect. SQLite has no schemas and no arrays, so a bulk statement has parameters for
 * each of its rows.
 */
public final class SqliteDialect implements SqlDialect {

  private static final int LARGE_VALUE_BYTES = 4 << 10;

  private record StatementKey(BulkStatement bulkStatement, int rowCount) {}

  private final SqliteDedupeKeyStore dedupeKeyStore = new SqliteDedupeKeyStore();
  private final Map<StatementKey, String> renderedStatements = new ConcurrentHashMap<>();

  @Override
  public String translate(String statement) {
    String translatedSql =
        statement
            .replace("belay.", "")
            .replace(EVENTS_BY_TENANT, "events_by_tenant")
            .replace("{in}", "IN (SELECT value FROM json_each(?))");
    return INDEXED_PATTERN
        .matcher(LOCK_PATTERN.matcher(translatedSql).replaceAll(""))
        .replaceAll("$1 IN (?, ?)");
  }

  @Override
  public SqliteDedupeKeyStore getDedupeKeyStore() {
    return dedupeKeyStore;
  }

  @Override
  public void bind(PreparedStatement statement, int parameterIndex, Object value)
      throws SQLException {
    if (value instanceof UUID uuid) {
      statement.setBytes(
          parameterIndex,
          ByteBuffer.allocate(16)
              .putLong(uuid.getMostSignificantBits())
              .putLong(uuid.getLeastSignificantBits())
              .array());
      return;
    }
    var jsonArray = new StringJoiner(",", "[", "]");
    for (Object item : (Collection<?>) value) {
      jsonArray.add(
          switch (item) {
            case String text ->
                '"'
                    + new String(
                        JsonStringEncoder.getInstance().quoteAsUTF8(TextCodec.encode(text)), UTF_8)
                    + '"';
            case UUID id -> "\"" + id + "\"";
            default -> item.toString();
          });
    }
    statement.setString(parameterIndex, jsonArray.toString());
  }

  @Override
  public UUID readUuid(ResultSet resultSet, int columnIndex) throws SQLException {
    ByteBuffer bytes = ByteBuffer.wrap(resultSet.getBytes(columnIndex));
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  @Override
  public @Nullable String readText(ResultSet resultSet, int columnIndex) throws SQLException {
    // The driver's getString makes a direct buffer through JNI for each value.
    byte[] bytes = resultSet.getBytes(columnIndex);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  /** Disables chunking, because SQLite would read the whole value for each chunk. */
  @Override
  public int getMaxChunkBytes() {
    return Integer.MAX_VALUE;
  }

  @Override
  public int updateBulk(
      SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    if (bulkStatement.getKind() == BulkStatement.Kind.INSERT) {
      return insertRows(sql, bulkStatement, rows);
    }
    PreparedStatement statement = prepare(sql, bulkStatement, 1);
    for (@Nullable Object[] row : rows) {
      sql.bind(statement, 0, row).addBatch();
    }
    int changedCount = 0;
    for (long updateCount : statement.executeLargeBatch()) {
      changedCount += (int) updateCount;
    }
    return changedCount;
  }

  private int insertRows(
      SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    int changedCount = 0;
    for (int start = 0; start < rows.size(); ) {
      // A multi-row insert makes an extra copy of each value, so a row with a large value is
      // inserted alone.
      int rowCount =
          bulkStatement.getLargeValueBytes(rows.get(start)) > LARGE_VALUE_BYTES
              ? 1
              : chooseRowCount(rows.size() - start);
      changedCount +=
          bindRows(sql, bulkStatement, rows.subList(start, start + rowCount)).executeUpdate();
      start += rowCount;
    }
    return changedCount;
  }

  @Override
  public <T> List<T> queryBulk(
      SqlConnection sql,
      BulkStatement bulkStatement,
      List<@Nullable Object[]> rows,
      RowCursor.RowMapper<T> rowMapper)
      throws SQLException {
    var results = new ArrayList<T>();
    for (int start = 0; start < rows.size(); ) {
      int rowCount = chooseRowCount(rows.size() - start);
      results.addAll(
          sql.executeQuery(
              bindRows(sql, bulkStatement, rows.subList(start, start + rowCount)), rowMapper));
      start += rowCount;
    }
    return results;
  }

  /**
   * Returns 16, 4 or 1. Each execution reopens the statement's cursors, and a query also reads its
   * column names. These three sizes avoid most of that cost, and keep the statement cache small.
   */
  private static int chooseRowCount(int remainingCount) {
    return remainingCount >= 16 ? 16 : remainingCount >= 4 ? 4 : 1;
  }

  private PreparedStatement bindRows(
      SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    PreparedStatement statement = prepare(sql, bulkStatement, rows.size());
    for (int i = 0; i < rows.size(); i++) {
      sql.bind(statement, i * bulkStatement.getColumnNames().size(), rows.get(i));
    }
    return statement;
  }

  private PreparedStatement prepare(SqlConnection sql, BulkStatement bulkStatement, int rowCount)
      throws SQLException {
    return sql.prepare(
        renderedStatements.computeIfAbsent(
            new StatementKey(bulkStatement, rowCount), SqliteDialect::renderSql));
  }

  private static String renderSql(StatementKey statementKey) {
    BulkStatement bulkStatement = statementKey.bulkStatement();
    return switch (bulkStatement.getKind()) {
      case INSERT ->
          "%s (%s) VALUES %s %s"
              .formatted(
                  bulkStatement.getSqlPrefix(),
                  String.join(", ", bulkStatement.getColumnNames()),
                  repeatForRows(
                      statementKey,
                      "(:" + String.join(", :", bulkStatement.getColumnNames()) + ")",
                      ", "),
                  bulkStatement.getSqlSuffix());
      case SELECT ->
          repeatForRows(
              statementKey,
              statementKey.rowCount() == 1
                  ? bulkStatement.getSqlPrefix()
                  : "SELECT * FROM (" + bulkStatement.getSqlPrefix() + ")",
              " UNION ALL ");
      case UPDATE, DELETE ->
          repeatForRows(
              statementKey, bulkStatement.getSqlPrefix() + " " + bulkStatement.getSqlSuffix(), "");
    };
  }

  /** Joins one copy of {@code text} for each row, with that row's parameter numbers. */
  private static String repeatForRows(StatementKey statementKey, String text, String separator) {
    List<String> columnNames = statementKey.bulkStatement().getColumnNames();
    return IntStream.range(0, statementKey.rowCount())
        .mapToObj(rowIndex ->
            BulkStatement.replaceParameters(
                text,
                name -> "?" + (rowIndex * columnNames.size() + columnNames.indexOf(name) + 1)))
        .collect(Collectors.joining(separator));
  }
}
