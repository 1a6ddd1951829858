package dev.belay.internal.store.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.jdbc.Database;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.operations.SearchFilter;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.VirtualScheduler;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Opens one database of each kind for all tests of a class, and inserts events with SQL. */
@ParameterizedClass
@EnumSource(DatabaseKind.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SearchTestBase {
  static final long SALT = 7;

  @Parameter DatabaseKind databaseKind;
  Database database;
  StoreContext context;

  abstract void insertEvents(SqlConnection sql) throws SQLException;

  @BeforeParameterizedClassInvocation
  void openDatabase(DatabaseKind kind) throws SQLException {
    databaseKind = kind;
    database = kind.openDatabase();
    var clock = new VirtualScheduler().createLoop(() -> true);
    context = new EventStore(database, clock, Runnable::run, Runnable::run).getContext();
    database.write(sql -> {
      insertEvents(sql);
      return true;
    });
  }

  @AfterParameterizedClassInvocation
  void closeDatabase() {
    database.close();
  }

  /** Inserts an event whose key and provider event ID are also {@code label}, as is its type. */
  static void insertEvent(SqlConnection sql, long seq, @Nullable String label, byte[] body)
      throws SQLException {
    sql.update(
        """
        INSERT INTO belay.events (seq, salt, source, type, key, provider_event_id, received_at, size, unrouted)
        VALUES (?, ?, 'in', ?, ?, ?, ?, ?, 0)
        """,
        seq,
        SALT,
        label,
        label,
        label,
        seq,
        body.length);
    sql.update(
        "INSERT INTO belay.payloads (seq, method, sha256, headers, body) VALUES (?, 'POST', ?, '', ?)",
        seq,
        new byte[1],
        body);
  }

  static void insertEvent(SqlConnection sql, long seq, @Nullable String label) throws SQLException {
    insertEvent(sql, seq, label, String.valueOf(label).getBytes(UTF_8));
  }

  static SearchFilter parseFilter(String... namesAndValues) {
    var valuesByName = new HashMap<String, String>();
    for (int index = 0; index < namesAndValues.length; index += 2) {
      valuesByName.put(namesAndValues[index], namesAndValues[index + 1]);
    }
    return SearchFilter.parse(valuesByName, Instant.EPOCH);
  }
}
