package dev.belay.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.store.jdbc.BulkStatement;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.testing.DatabaseKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BulkStatementTest {
  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void bulkDeleteOfManyRowsAffectsEachRowOnce(DatabaseKind databaseKind) throws SQLException {
    var rows = new ArrayList<@Nullable Object[]>();
    for (long index = 0; index < 600; index++) {
      rows.add(BulkStatement.toRow("session-" + index, index));
    }
    String columns = "session text, expires_at bigint";
    try (Database database = databaseKind.openDatabase()) {
      database.write(
          sql -> sql.updateBulk(BulkStatement.insert("belay.sign_outs", columns, ""), rows));

      int deletedCount =
          database.write(sql ->
              sql.updateBulk(
                  BulkStatement.delete(
                      "belay.sign_outs", columns, "AND t.expires_at = :expires_at"),
                  rows.subList(1, 600)));

      assertThat(deletedCount).isEqualTo(599);
      List<String> remainingSessions =
          database.read(
              sql -> sql.queryList("SELECT session FROM belay.sign_outs", RowCursor::readString));
      assertThat(remainingSessions).containsExactly("session-0");
    }
  }
}
