package dev.belay.internal.store.jdbc;

import java.sql.SQLException;

/** Thrown if a newer Belay version migrated the database while this node was running. */
public final class NewerFormatException extends SQLException {
  private static final long serialVersionUID = 1;

  public NewerFormatException(long format) {
    super(SchemaMigrator.describeNewerFormat(format));
  }
}
