package dev.belay.internal.store.sqlite;

import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.model.LedgerException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * Stores the highest event sequence number in a separate file while the SQLite database is open.
 * After a crash, SQLite cannot distinguish a missing write-ahead log from a checkpointed log;
 * comparing this number with the database detects the loss.
 *
 * <p>The stored number never exceeds the committed number. An increase is written after the commit,
 * without a sync. A decrease is written before the commit, with a sync.
 */
public final class LastEventSeqFile implements AutoCloseable {

  // Not a FileChannel, which an interrupt of the writing thread would close.
  private final RandomAccessFile file;
  private long recordedSeq;

  /** Overwrites the number of an earlier run, so call {@link #requireNoLostEvents} first. */
  LastEventSeqFile(DataDirectory directory) throws IOException {
    this.file = new RandomAccessFile(directory.getLastEventSeqFile().toFile(), "rw");
    file.setLength(0);
  }

  /** Throws {@link LedgerException} if the database lacks events that the last run committed. */
  public static void requireNoLostEvents(DataDirectory directory, SqlConnection sql)
      throws SQLException {
    Path path = directory.getLastEventSeqFile();
    long missingCount = readRecordedSeq(path) - readLastSeq(sql);
    if (missingCount > 0) {
      throw new LedgerException(
          "Belay was not stopped cleanly, and %s is missing or incomplete. The database lacks up to %d acknowledged events. Restore the file, or delete %s to continue without them."
              .formatted(directory.getWalFile(), missingCount, path));
    }
  }

  /**
   * Runs {@code callback} in a transaction on {@code writer}, and records the resulting sequence
   * number.
   */
  <T> T runTransaction(SqlConnection writer, SqlCallback<T> callback) throws SQLException {
    record Result<T>(T value, long lastSeq) {}
    Result<T> result =
        SqliteDatabase.runTransaction(
            writer,
            sql -> {
              var uncommittedResult = new Result<>(callback.run(sql), readLastSeq(sql));
              if (uncommittedResult.lastSeq() < recordedSeq) {
                writeSeq(uncommittedResult.lastSeq());
              }
              return uncommittedResult;
            });
    if (result.lastSeq() > recordedSeq) {
      writeSeq(result.lastSeq());
    }
    return result.value();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void writeSeq(long seq) throws SQLException {
    try {
      file.seek(0);
      file.write(ByteBuffer.allocate(Long.BYTES).putLong(seq).array());
      if (seq < recordedSeq) {
        file.getFD().sync();
      }
      recordedSeq = seq;
    } catch (IOException exception) {
      throw new SQLException(
          "cannot record the last event's sequence number: " + exception, exception);
    }
  }

  private static long readLastSeq(SqlConnection sql) throws SQLException {
    return sql.queryLong("SELECT max(seq) FROM events");
  }

  private static long readRecordedSeq(Path path) throws SQLException {
    try {
      return path.toFile().length() == Long.BYTES
          ? ByteBuffer.wrap(Files.readAllBytes(path)).getLong()
          : 0;
    } catch (IOException exception) {
      throw new SQLException("cannot read %s: %s".formatted(path, exception), exception);
    }
  }
}
