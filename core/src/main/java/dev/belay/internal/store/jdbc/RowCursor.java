package dev.belay.internal.store.jdbc;

import static java.util.Objects.requireNonNull;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.operations.DeliveryState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns of one result row from left to right. Each call advances to the next column.
 */
public final class RowCursor {
  public interface RowMapper<T> {
    T mapRow(RowCursor row) throws SQLException;
  }

  public interface RowVisitor {
    void visit(RowCursor row) throws SQLException;
  }

  private final ResultSet resultSet;
  private final SqlDialect dialect;
  private int columnIndex;

  RowCursor(ResultSet resultSet, SqlDialect dialect) {
    this.resultSet = resultSet;
    this.dialect = dialect;
  }

  public long readLong() throws SQLException {
    return resultSet.getLong(++columnIndex);
  }

  public int readInt() throws SQLException {
    return resultSet.getInt(++columnIndex);
  }

  public @Nullable Long readLongOrNull() throws SQLException {
    long value = readLong();
    return resultSet.wasNull() ? null : value;
  }

  public @Nullable Integer readIntOrNull() throws SQLException {
    int value = readInt();
    return resultSet.wasNull() ? null : value;
  }

  public Instant readInstant() throws SQLException {
    return Instant.ofEpochMilli(readLong());
  }

  public @Nullable Instant readInstantOrNull() throws SQLException {
    Long epochMillis = readLongOrNull();
    return epochMillis == null ? null : Instant.ofEpochMilli(epochMillis);
  }

  public String readString() throws SQLException {
    return requireNonNull(readStringOrNull());
  }

  public @Nullable String readStringOrNull() throws SQLException {
    String encodedText = dialect.readText(resultSet, ++columnIndex);
    return encodedText == null ? null : TextCodec.decode(encodedText);
  }

  public Set<String> readStringSet() throws SQLException {
    return Set.copyOf(Arrays.asList((String[]) resultSet.getArray(++columnIndex).getArray()));
  }

  public byte[] readBytes() throws SQLException {
    return requireNonNull(readBytesOrNull());
  }

  public byte @Nullable [] readBytesOrNull() throws SQLException {
    return resultSet.getBytes(++columnIndex);
  }

  public UUID readUuid() throws SQLException {
    return dialect.readUuid(resultSet, ++columnIndex);
  }

  /** Reads a column that holds the external name of a constant of {@code type}. */
  public <E extends Enum<E> & ExternallyNamed> E readConstant(Class<E> type) throws SQLException {
    return parseConstant(type, readString());
  }

  public <E extends Enum<E> & ExternallyNamed> @Nullable E readConstantOrNull(Class<E> type)
      throws SQLException {
    String externalName = readStringOrNull();
    return externalName == null ? null : parseConstant(type, externalName);
  }

  private static <E extends Enum<E> & ExternallyNamed> E parseConstant(
      Class<E> type, String externalName) {
    return ExternallyNamed.findConstant(type, externalName)
        .orElseThrow(() ->
            new IllegalStateException(
                "Unknown stored value: type=%s value=%s".formatted(type.getName(), externalName)));
  }

  public DeliveryState readDeliveryState() throws SQLException {
    return DeliveryState.parse(readString()).orElseThrow();
  }
}
