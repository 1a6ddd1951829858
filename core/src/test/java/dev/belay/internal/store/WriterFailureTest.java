package dev.belay.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.jdbc.BatchOperation;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.GroupCommitWriter;
import dev.belay.internal.store.jdbc.RowCursor;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.model.LedgerException;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import dev.belay.testing.VirtualScheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that a transaction that throws commits nothing, and that every caller's future still
 * completes.
 */
class WriterFailureTest {
  private static SqlCallback<Integer> insertRow(String name) {
    return sql ->
        sql.update("INSERT INTO belay.sign_outs (session, expires_at) VALUES (?, 0)", name);
  }

  private static SqlCallback<Integer> insertRowAndFail() {
    return sql -> {
      insertRow("partial").run(sql);
      throw new OutOfMemoryError("injected");
    };
  }

  private static List<String> readRows(Database database) throws SQLException {
    return database.read(sql ->
        sql.queryList("SELECT session FROM belay.sign_outs ORDER BY 1", RowCursor::readString));
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void errorFailsOnlyItsOwnItem(DatabaseKind databaseKind) throws SQLException {
    try (Database database = databaseKind.openDatabase()) {
      var tasks = new ArrayList<Runnable>();
      var writer =
          new GroupCommitWriter(
              database, tasks::add, new VirtualScheduler().createLoop(() -> true));
      var earlierWrite = writer.submit(insertRow("before"));
      var failingWrite = writer.submit(insertRowAndFail());
      var laterWrite = writer.submit(insertRow("after"));
      tasks.getFirst().run();

      assertThat(earlierWrite).isCompletedWithValue(1);
      assertThat(laterWrite).isCompletedWithValue(1);
      assertThat(failingWrite.exceptionNow())
          .isInstanceOf(LedgerException.class)
          .hasCauseInstanceOf(OutOfMemoryError.class);
      assertThat(readRows(database)).containsExactly("after", "before");
    }
  }

  @ParameterizedTest
  @EnumSource(DatabaseKind.class)
  void errorInCommitListenerStillCompletesAllFutures(DatabaseKind databaseKind) {
    BatchOperation<String, String> operation =
        new BatchOperation<>() {
          @Override
          public Stage getStage() {
            return Stage.INGEST;
          }

          @Override
          public List<String> execute(SqlConnection sql, List<String> items) {
            return items;
          }

          @Override
          public void onCommitted(List<String> results) {
            throw new StackOverflowError("injected");
          }
        };
    try (Database database = databaseKind.openDatabase()) {
      var tasks = new ArrayList<Runnable>();
      var writer =
          new GroupCommitWriter(
              database, tasks::add, new VirtualScheduler().createLoop(() -> true));
      var firstWrite = writer.submit(operation, "item", 0);
      var secondWrite = writer.submit(insertRow("second"));
      tasks.getFirst().run();

      assertThat(firstWrite).isCompletedWithValue("item");
      assertThat(secondWrite).isCompletedWithValue(1);
    }
  }

  @Test
  void corruptPageFailsOnlyItemThatReadsIt(@TempDir Path directory) throws Exception {
    try (var database = SqliteDatabase.open(directory)) {
      database.write(sql ->
          sql.update("INSERT INTO notes (seq, at, text) VALUES (1, 1, ?)", "x".repeat(100_000)));
    }
    Path file = directory.resolve("belay.db");
    byte[] content = Files.readAllBytes(file);
    int pageStart = content.length - 5 * 8192;
    Arrays.fill(content, pageStart, pageStart + 8192, (byte) 0);
    Files.write(file, content);

    try (var database = SqliteDatabase.open(directory)) {
      var tasks = new ArrayList<Runnable>();
      var writer =
          new GroupCommitWriter(
              database, tasks::add, new VirtualScheduler().createLoop(() -> true));
      var failingWrite = writer.submit(sql -> sql.update("DELETE FROM notes WHERE seq = 1"));
      var unrelatedWrite = writer.submit(insertRow("unrelated"));
      tasks.getFirst().run();

      assertThat(failingWrite.exceptionNow()).hasMessageContaining("SQLITE_CORRUPT");
      assertThat(unrelatedWrite).isCompletedWithValue(1);
      assertThat(writer.getFailureMessage()).isEmpty();
    }
  }

  @Test
  void errorOnPooledConnectionCommitsNothing() throws SQLException {
    try (var database = PostgresDatabase.open(TestPostgres.createDatabase())) {
      assertThatThrownBy(() -> database.runPooledTransaction(0, "", insertRowAndFail()))
          .isInstanceOf(OutOfMemoryError.class);
      database.runPooledTransaction(0, "", insertRow("next"));
      assertThat(readRows(database)).containsExactly("next");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void applicationCannotCommitPartialPublication(boolean throwsError) throws SQLException {
    DatabaseLocation.Postgres location = TestPostgres.createDatabase();
    try (var database = PostgresDatabase.open(location);
        Connection connection = TestPostgres.createDataSource(location).getConnection()) {
      connection.setAutoCommit(false);
      SqlCallback<Integer> callback =
          throwsError
              ? insertRowAndFail()
              : sql -> {
                insertRow("partial").run(sql);
                throw new IllegalStateException("injected");
              };
      assertThatThrownBy(() -> database.runInCallerTransaction(connection, callback))
          .hasMessage("injected");
      if (!connection.isClosed()) {
        connection.commit();
      }
      assertThat(readRows(database)).isEmpty();
    }
  }
}
