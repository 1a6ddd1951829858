package dev.belay.internal.store.postgres;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.DedupeKeyStore;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.SqlDialect;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The PostgreSQL dialect. Round trips dominate the cost, so a bulk statement is executed once, over
 * arrays.
 */
public final class PostgresDialect implements SqlDialect {
  /** "belay" in ASCII. */
  private static final long DEFAULT_LOCK_KEY = 0x62656c6179L;

  /**
   * A bulk UPDATE or DELETE compares each row with the statement's whole array of keys, so its cost
   * is quadratic in the row count.
   */
  private static final int MAX_ROWS_PER_UPDATE_OR_DELETE = 256;

  private final DedupeKeyStore dedupeKeyStore = new PostgresDedupeKeyStore();
  private final Map<BulkStatement, String> renderedStatements = new ConcurrentHashMap<>();
  private final String tablePrefix;
  private final String channel;
  private final long lockKey;

  /** Channels and advisory locks are database-wide, so each schema derives its own. */
  public PostgresDialect(SchemaName schema) {
    boolean isDefault = schema.equals(SchemaName.DEFAULT);
    this.tablePrefix = schema.toSql() + ".";
    this.lockKey =
        isDefault
            ? DEFAULT_LOCK_KEY
            : ByteBuffer.wrap(Sha256.hashStrings(HashLabels.SCHEMA_LOCK, schema.value())).getLong();
    this.channel = isDefault ? "belay" : "belay_" + Long.toHexString(lockKey);
  }

  /** Returns the key of the advisory lock that serializes changes to the schema. */
  long getLockKey() {
    return lockKey;
  }

  /** Replaces the prefix {@code belay.} with the configured schema. */
  String qualifyTables(String statement) {
    return statement.replace("belay.", tablePrefix);
  }

  /** Also replaces {@code {channel}} with the schema's channel for LISTEN and NOTIFY. */
  @Override
  public String translate(String statement) {
    String translatedSql =
        qualifyTables(statement.replace(EVENTS_BY_TENANT, "belay.events"))
            .replace("{in}", "= ANY(?)")
            .replace("{channel}", channel);
    String sqlWithLocks = LOCK_PATTERN.matcher(translatedSql).replaceAll("FOR UPDATE OF $1");
    return INDEXED_PATTERN
        .matcher(sqlWithLocks)
        .replaceAll("hashtextextended($1, 0) = hashtextextended(?, 0) AND $1 = ?");
  }

  @Override
  public DedupeKeyStore getDedupeKeyStore() {
    return dedupeKeyStore;
  }

  @Override
  public void bind(PreparedStatement statement, int parameterIndex, Object value)
      throws SQLException {
    if (!(value instanceof Collection<?> items)) {
      statement.setObject(parameterIndex, value);
    } else if (items.isEmpty()) {
      statement.setObject(parameterIndex, "{}", Types.OTHER);
    } else {
      Object firstItem = items.iterator().next();
      bindArray(
          statement,
          parameterIndex,
          firstItem instanceof Long ? "bigint" : firstItem instanceof UUID ? "uuid" : "text",
          List.copyOf(items));
    }
  }

  @Override
  public UUID readUuid(ResultSet resultSet, int columnIndex) throws SQLException {
    return resultSet.getObject(columnIndex, UUID.class);
  }

  @Override
  public @Nullable String readText(ResultSet resultSet, int columnIndex) throws SQLException {
    return resultSet.getString(columnIndex);
  }

  /**
   * Limits a chunk to 1 MiB, because the driver can buffer a value as hexadecimal text, which
   * triples its memory.
   */
  @Override
  public int getMaxChunkBytes() {
    return 1 << 20;
  }

  @Override
  public int updateBulk(
      SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    int sliceSize = isUpdateOrDelete(bulkStatement) ? MAX_ROWS_PER_UPDATE_OR_DELETE : rows.size();
    int changedCount = 0;
    for (int start = 0; start < rows.size(); start += sliceSize) {
      changedCount +=
          prepareAndBind(
                  sql, bulkStatement, rows.subList(start, Math.min(rows.size(), start + sliceSize)))
              .executeUpdate();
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
    return sql.executeQuery(prepareAndBind(sql, bulkStatement, rows), rowMapper);
  }

  private PreparedStatement prepareAndBind(
      SqlConnection sql, BulkStatement bulkStatement, List<@Nullable Object[]> rows)
      throws SQLException {
    PreparedStatement statement =
        sql.prepare(renderedStatements.computeIfAbsent(bulkStatement, PostgresDialect::renderSql));
    int columnCount = bulkStatement.getColumnNames().size();
    for (int i = 0; i < columnCount + (isUpdateOrDelete(bulkStatement) ? 1 : 0); i++) {
      var values = new ArrayList<@Nullable Object>(rows.size());
      for (@Nullable Object[] row : rows) {
        values.add(row[i % columnCount]);
      }
      bindArray(statement, i + 1, bulkStatement.getColumnTypes().get(i % columnCount), values);
    }
    return statement;
  }

  private static boolean isUpdateOrDelete(BulkStatement bulkStatement) {
    return bulkStatement.getKind() == BulkStatement.Kind.UPDATE
        || bulkStatement.getKind() == BulkStatement.Kind.DELETE;
  }

  /** Binds {@code values} as an array of a Java type that the driver sends in binary format. */
  private static void bindArray(
      PreparedStatement statement,
      int parameterIndex,
      String type,
      List<? extends @Nullable Object> values)
      throws SQLException {
    int size = values.size();
    @Nullable Object[] array =
        switch (type) {
          case "bigint" -> new Long[size];
          case "int" -> new Integer[size];
          case "bytea" -> new byte[size][];
          case "uuid" -> new UUID[size];
          default -> new String[size];
        };
    for (int i = 0; i < size; i++) {
      array[i] = SqlConnection.toStoredValue(values.get(i));
    }
    statement.setArray(parameterIndex, statement.getConnection().createArrayOf(type, array));
  }

  /**
   * Returns the SQL of {@code bulkStatement}. An UPDATE or DELETE repeats the array of keys as a
   * condition on the table. Without that condition, a plan created while the table was nearly empty
   * scans the whole table, and stays cached while a backlog grows.
   */
  private static String renderSql(BulkStatement bulkStatement) {
    String columnList = String.join(", ", bulkStatement.getColumnNames());
    String unnestClause =
        "unnest(?::%s[]) AS r (%s)"
            .formatted(String.join("[], ?::", bulkStatement.getColumnTypes()), columnList);
    String sqlPrefix =
        BulkStatement.replaceParameters(bulkStatement.getSqlPrefix(), name -> "r." + name);
    String sqlSuffix =
        BulkStatement.replaceParameters(bulkStatement.getSqlSuffix(), name -> "r." + name);
    String keyCondition =
        "AND t.%s = ANY(?::%s[])"
            .formatted(
                bulkStatement.getColumnNames().getFirst(),
                bulkStatement.getColumnTypes().getFirst());
    return switch (bulkStatement.getKind()) {
      case INSERT ->
          "%s (%s) SELECT * FROM %s %s".formatted(sqlPrefix, columnList, unnestClause, sqlSuffix);
      case UPDATE -> String.join(" ", sqlPrefix, "FROM", unnestClause, sqlSuffix, keyCondition);
      case DELETE -> String.join(" ", sqlPrefix, "USING", unnestClause, sqlSuffix, keyCondition);
      case SELECT ->
          "SELECT found.* FROM %s, LATERAL (%s) AS found".formatted(unnestClause, sqlPrefix);
    };
  }
}
