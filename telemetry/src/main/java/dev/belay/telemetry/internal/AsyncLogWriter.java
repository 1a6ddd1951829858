package dev.belay.telemetry.internal;

import static java.time.Duration.ofMillis;

import dev.belay.internal.concurrent.DaemonThreads;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes log lines without blocking the caller. A caller copies its line into a buffer, which a
 * background thread drains every 20 ms. If the output is not read and the buffer fills, lines are
 * dropped and counted.
 */
public final class AsyncLogWriter implements AutoCloseable {
  /**
   * Holds about a third of a second of lines at peak throughput. Two such buffers are swapped on
   * each drain.
   */
  private static final int BUFFER_CAPACITY_BYTES = 8 << 20;

  /**
   * Buffer space that event lines cannot use, so that a burst of event lines cannot cause a warning
   * to be dropped.
   */
  private static final int RESERVED_BYTES = 256 << 10;

  private static final int CHUNK_BYTES = 64 << 10;
  private static final long DRAIN_INTERVAL_NANOS = ofMillis(20).toNanos();
  private static final long CLOSE_TIMEOUT_MILLIS = 1_000;

  private final PrintStream out;
  private final ThreadLocal<LogLineEncoder> encoders;
  private final Thread drainThread =
      DaemonThreads.createFactory("log").newThread(this::runDrainLoop);
  private byte[] activeBuffer = new byte[CHUNK_BYTES];
  private int activeLength;
  private long droppedCount;
  private long reportedDroppedCount;
  private volatile boolean closed;

  private AsyncLogWriter(PrintStream out, boolean json) {
    this.out = out;
    this.encoders = ThreadLocal.withInitial(() -> new LogLineEncoder(json));
  }

  /** Starts a writer that formats lines as JSON, or as text if {@code json} is false. */
  public static AsyncLogWriter start(PrintStream out, boolean json) {
    var writer = new AsyncLogWriter(out, json);
    writer.drainThread.start();
    return writer;
  }

  /** Writes a free-text log entry. */
  public void writeMessage(
      long timestampMillis, String level, String message, @Nullable String stackTrace) {
    write(
        encoders.get().startLine(timestampMillis, level).appendMessage(message, stackTrace),
        BUFFER_CAPACITY_BYTES);
  }

  /** Starts a structured line in this thread's encoder. Pass the result to {@link #write}. */
  LogLineEncoder startEventLine(String kind) {
    return encoders.get().startLine(System.currentTimeMillis(), "INFO").appendKind(kind);
  }

  void write(LogLineEncoder line) {
    write(line, BUFFER_CAPACITY_BYTES - RESERVED_BYTES);
  }

  synchronized long getDroppedCount() {
    return droppedCount;
  }

  /** Writes the buffered lines, waiting at most {@code CLOSE_TIMEOUT_MILLIS}. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(drainThread);
    try {
      drainThread.join(CLOSE_TIMEOUT_MILLIS);
    } catch (InterruptedException exception) {
      Thread.currentThread().interrupt();
    }
  }

  private void write(LogLineEncoder line, int limitBytes) {
    int length = line.finishLine();
    synchronized (this) {
      if (activeLength + length > limitBytes) {
        droppedCount++;
        return;
      }
      if (activeLength + length > activeBuffer.length) {
        activeBuffer =
            Arrays.copyOf(
                activeBuffer, Math.min(BUFFER_CAPACITY_BYTES, 2 * (activeLength + length)));
      }
      System.arraycopy(line.getBuffer(), 0, activeBuffer, activeLength, length);
      activeLength += length;
    }
  }

  private void runDrainLoop() {
    byte[] spareBuffer = new byte[CHUNK_BYTES];
    boolean isFinalPass;
    do {
      LockSupport.parkNanos(DRAIN_INTERVAL_NANOS);
      isFinalPass = closed;
      reportDroppedLines();
      byte[] fullBuffer;
      int length;
      synchronized (this) {
        fullBuffer = activeBuffer;
        length = activeLength;
        activeBuffer = spareBuffer;
        activeLength = 0;
      }
      printChunks(fullBuffer, length);
      spareBuffer = fullBuffer;
    } while (!isFinalPass);
  }

  private void reportDroppedLines() {
    long count = getDroppedCount() - reportedDroppedCount;
    if (count > 0) {
      reportedDroppedCount += count;
      writeMessage(
          System.currentTimeMillis(),
          "WARN",
          count + " log lines were dropped, because the output was not read fast enough.",
          null);
    }
  }

  /**
   * Ends each chunk at a line break, because standard output may be interleaved with this stream.
   */
  private void printChunks(byte[] bytes, int length) {
    for (int startOffset = 0, endOffset; startOffset < length; startOffset = endOffset) {
      endOffset = Math.min(length, startOffset + CHUNK_BYTES);
      while (bytes[endOffset - 1] != '\n') {
        endOffset++;
      }
      out.write(bytes, startOffset, endOffset - startOffset);
      out.flush();
    }
  }
}
