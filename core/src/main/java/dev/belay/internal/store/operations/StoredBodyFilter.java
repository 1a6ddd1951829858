package dev.belay.internal.store.operations;

import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.text.BodyMatcher;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.sql.SQLException;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads stored bodies, with at most 5 MiB in memory, and tests them with a {@link BodyMatcher}. The
 * search text never reaches the database, and no connection is held during a test. Not thread-safe.
 */
final class StoredBodyFilter {
  /** The number of events that one statement reads. */
  private static final int PREFETCH_COUNT = 128;

  /** A larger body is read by a statement of its own. */
  private static final int MAX_PREFETCHED_BODY_BYTES = 8 << 10;

  /** SQLite reads the whole value for each part, so smaller parts would cost time there. */
  private static final int MAX_PART_BYTES = 4 << 20;

  private static final String SELECT_SMALL_BODIES =
      "SELECT seq, length(body), CASE WHEN length(body) <= %d THEN body END FROM belay.payloads WHERE "
          .formatted(MAX_PREFETCHED_BODY_BYTES);

  /** {@code bytes} is null if the body is empty or was too large to prefetch. */
  private static final class StoredBody {
    private final int sizeBytes;
    private final byte @Nullable [] bytes;

    StoredBody(int sizeBytes, byte @Nullable [] bytes) {
      this.sizeBytes = sizeBytes;
      this.bytes = bytes;
    }
  }

  private static final StoredBody DELETED_BODY = new StoredBody(0, null);

  private final ReadExecutor reader;
  private final BodyMatcher matcher;
  private Map<Long, StoredBody> prefetchedBodies = Map.of();
  private long searchedBytes;
  private long previousSeq = -1;
  private boolean previousResult;

  StoredBodyFilter(ReadExecutor reader, String text) {
    this.reader = reader;
    this.matcher = new BodyMatcher(text);
  }

  /** Returns the total size of the bodies that were tested, after decompression. */
  long getSearchedBytes() {
    return searchedBytes;
  }

  /**
   * Tests the body of the event at {@code index} in {@code seqs}, which is sorted. It prefetches
   * the bodies that follow, and tests consecutive duplicates once.
   */
  boolean testBody(List<Long> seqs, int index) {
    long seq = seqs.get(index);
    if (seq != previousSeq) {
      if (!prefetchedBodies.containsKey(seq)) {
        List<Long> nextSeqs = seqs.subList(index, Math.min(seqs.size(), index + PREFETCH_COUNT));
        prefetchedBodies = reader.read(sql -> readSmallBodies(sql, nextSeqs));
      }
      StoredBody body = Objects.requireNonNull(prefetchedBodies.get(seq));
      BodyMatcher.Result result =
          body.bytes == null
              ? matcher.match(openBody(seq, body.sizeBytes))
              : matcher.match(body.bytes);
      searchedBytes += result.searchedBytes();
      previousSeq = seq;
      previousResult = result.isMatch();
    }
    return previousResult;
  }

  private static Map<Long, StoredBody> readSmallBodies(SqlConnection sql, List<Long> seqs)
      throws SQLException {
    Map<Long, StoredBody> bodiesBySeq = HashMap.newHashMap(seqs.size());
    seqs.forEach(seq -> bodiesBySeq.put(seq, DELETED_BODY));
    long minSeq = Math.min(seqs.getFirst(), seqs.getLast());
    long maxSeq = Math.max(seqs.getFirst(), seqs.getLast());
    // A range needs one index lookup, instead of one for each event.
    boolean isDense = maxSeq - minSeq < PREFETCH_COUNT;
    sql.queryList(
            SELECT_SMALL_BODIES + (isDense ? "seq BETWEEN ? AND ?" : "seq {in}"),
            row -> Map.entry(row.readLong(), new StoredBody(row.readInt(), row.readBytesOrNull())),
            isDense ? new Object[] {minSeq, maxSeq} : new Object[] {seqs})
        .forEach(entry -> bodiesBySeq.put(entry.getKey(), entry.getValue()));
    return bodiesBySeq;
  }

  /** Returns a stream that reads each part of the body when it is needed. */
  @SuppressWarnings("JdkObsolete") // SequenceInputStream accepts only an Enumeration.
  private InputStream openBody(long seq, int sizeBytes) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private int offset;

          @Override
          public boolean hasMoreElements() {
            return offset < sizeBytes;
          }

          @Override
          public InputStream nextElement() {
            byte[] part = reader.read(sql -> readPart(sql, seq, offset));
            // A part is empty if the event has been erased or deleted since its size was read.
            offset = part.length == 0 ? sizeBytes : offset + part.length;
            return new ByteArrayInputStream(part);
          }
        });
  }

  private static byte[] readPart(SqlConnection sql, long seq, int offset) throws SQLException {
    return sql.queryFirst(
            "SELECT substr(body, ?, ?) FROM belay.payloads WHERE seq = ?",
            row -> Objects.requireNonNullElse(row.readBytesOrNull(), new byte[0]),
            offset + 1,
            Math.min(sql.getMaxChunkBytes(), MAX_PART_BYTES),
            seq)
        .orElse(new byte[0]);
  }
}
