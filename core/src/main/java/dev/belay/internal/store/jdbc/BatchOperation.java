package dev.belay.internal.store.jdbc;

import java.sql.SQLException;
import java.util.List;

/** One kind of write, which is executed once for all items of that kind in a commit. */
public interface BatchOperation<I, O> {

  /**
   * The order of operations in a commit. Results come first, so that delivery does not lag behind
   * ingestion, and claims come last, so that they see all other changes.
   */
  enum Stage {
    RECORD_RESULTS,
    INGEST,
    OTHER,
    CLAIM
  }

  Stage getStage();

  /**
   * Returns a result for each of {@code items}, in order. It may be called again after a rollback.
   */
  List<O> execute(SqlConnection sql, List<I> items) throws SQLException;

  /** Called once {@code results} are durable, before the callers' futures complete. */
  default void onCommitted(List<O> results) {}
}
