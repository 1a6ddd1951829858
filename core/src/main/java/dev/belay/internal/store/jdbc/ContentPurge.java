package dev.belay.internal.store.jdbc;

import java.sql.SQLException;

/**
 * One run that removes the copies of deleted content which a database engine keeps outside its
 * rows. It covers what was deleted before its first step. Not thread-safe.
 */
public interface ContentPurge {
  /**
   * The result of one step.
   *
   * @param percent the progress of the run, which is 100 only when it is finished
   * @param writerBlockedNanos how long the step prevented commits
   */
  record StepResult(int percent, long writerBlockedNanos) {
    public boolean isFinished() {
      return percent == 100;
    }
  }

  /** Runs a bounded amount of work. Blocks. */
  StepResult runStep() throws SQLException;
}
