package dev.belay.internal.store.jdbc;

import java.sql.SQLException;

/** A unit of work that runs on a database connection. */
public interface SqlCallback<T> {
  T run(SqlConnection sql) throws SQLException;
}
