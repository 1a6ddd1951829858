package dev.belay.internal.store;

import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.RowCursor;
import java.sql.SQLException;
import java.util.List;

/** A copy of every table of a SQLite database, held in temporary tables. */
public final class DatabaseSnapshot {
  private final Database database;
  private final String tablePrefix;
  private final List<String> tables;

  /** Saves the current content. {@code name} distinguishes the snapshots of one database. */
  public DatabaseSnapshot(Database database, String name) {
    this.database = database;
    this.tablePrefix = "temp." + name + "_";
    try {
      tables =
          database.read(sql ->
              sql.queryList(
                  "SELECT name FROM main.sqlite_schema WHERE type = 'table'",
                  RowCursor::readString));
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
    executeForEachTable("CREATE TABLE %2$s AS SELECT * FROM %1$s");
  }

  /** Replaces the snapshot with the current content. */
  public void save() {
    executeForEachTable("DELETE FROM %2$s", "INSERT INTO %2$s SELECT * FROM %1$s");
  }

  /** Rolls the database back, as a failover to a lagging standby does. */
  public void restore() {
    executeForEachTable("DELETE FROM %1$s", "INSERT INTO %1$s SELECT * FROM %2$s");
  }

  /**
   * Executes {@code templates} for each table. The first format argument is the table, and the
   * second is the table's copy.
   */
  private void executeForEachTable(String... templates) {
    try {
      database.write(sql -> {
        for (String table : tables) {
          for (String template : templates) {
            sql.update(template.formatted("main." + table, tablePrefix + table));
          }
        }
        return tables.size();
      });
    } catch (SQLException exception) {
      throw new IllegalStateException(exception);
    }
  }
}
