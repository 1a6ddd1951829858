package dev.belay.internal.store.masterkey;

import static java.util.stream.Collectors.joining;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.Replacement;
import dev.belay.internal.store.masterkey.MasterKeyRotationRepository.StoredValue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The statements that scan and replace the values of one {@link EncryptedColumn}. */
record EncryptedTable(EncryptedColumn column) {
  long countValues(SqlConnection sql) throws SQLException {
    return sql.queryLong("SELECT count(sealed) FROM " + getTableName());
  }

  /** Lists one batch in primary key order, from the start if {@code lastKey} is empty. */
  List<StoredValue> listValuesAfter(SqlConnection sql, List<String> lastKey) throws SQLException {
    String keyNames = String.join(", ", listKeyNames());
    String keyCondition =
        lastKey.isEmpty()
            ? ""
            : "AND (%s) > (%s)"
                .formatted(keyNames, String.join(", ", Collections.nCopies(lastKey.size(), "?")));
    return sql.queryList(
        "SELECT %1$s, sealed FROM %2$s WHERE sealed IS NOT NULL %3$s ORDER BY %1$s LIMIT %4$d"
            .formatted(keyNames, getTableName(), keyCondition, column.getBatchSize()),
        this::readValue,
        toParameters(lastKey).toArray());
  }

  /** Skips each value that has changed since it was read, and returns the count of the others. */
  int replaceValues(SqlConnection sql, List<Replacement> replacements) throws SQLException {
    var statement =
        BulkStatement.update(
            getTableName(),
            String.join(", ", column.getKeyDeclarations()) + ", old_value bytea, new_value bytea",
            "sealed = :new_value",
            listKeyNames().stream().skip(1).map("AND t.%1$s = :%1$s "::formatted).collect(joining())
                + "AND t.sealed = :old_value");
    var rows = new ArrayList<@Nullable Object[]>();
    for (Replacement replacement : replacements) {
      List<Object> row = toParameters(replacement.oldValue().cell().primaryKey());
      Collections.addAll(row, replacement.oldValue().ciphertext(), replacement.ciphertext());
      rows.add(row.toArray());
    }
    return sql.updateBulk(statement, rows);
  }

  private StoredValue readValue(RowCursor row) throws SQLException {
    var primaryKey = new ArrayList<String>();
    for (int index = 0; index < column.getKeyDeclarations().size(); index++) {
      primaryKey.add(isUuid(index) ? row.readUuid().toString() : row.readString());
    }
    return new StoredValue(new EncryptedColumn.Cell(column, primaryKey), row.readBytes());
  }

  private List<Object> toParameters(List<String> primaryKey) {
    var parameters = new ArrayList<Object>();
    for (int index = 0; index < primaryKey.size(); index++) {
      String value = primaryKey.get(index);
      parameters.add(isUuid(index) ? UUID.fromString(value) : value);
    }
    return parameters;
  }

  private boolean isUuid(int keyIndex) {
    return column.getKeyDeclarations().get(keyIndex).endsWith(" uuid");
  }

  private List<String> listKeyNames() {
    return column.getKeyDeclarations().stream()
        .map(declaration -> declaration.substring(0, declaration.indexOf(' ')))
        .toList();
  }

  private String getTableName() {
    return "belay." + column.getExternalName();
  }
}
