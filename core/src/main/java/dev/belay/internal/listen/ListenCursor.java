package dev.belay.internal.listen;

import dev.belay.internal.store.delivery.SeqSet;
import dev.belay.model.OperationException;
import java.time.Instant;
import java.util.Optional;

/**
 * A listener's whole state, which is valid on every node.
 *
 * @param since events that were received earlier are omitted
 * @param issuedAt when the request that returned this cursor started
 * @param unreadSeqs the sequence numbers that the listener has not passed; the last range is
 *     unbounded
 */
record ListenCursor(Instant since, Instant issuedAt, SeqSet unreadSeqs) {
  private static final int RADIX = Character.MAX_RADIX;

  /** Parses the result of {@link #format}. */
  static ListenCursor parse(String text) {
    String[] parts = text.split("\\.", 3);
    Optional<SeqSet> unreadSeqs = parts.length == 3 ? SeqSet.parse(parts[2]) : Optional.empty();
    try {
      if (unreadSeqs.isPresent()) {
        return new ListenCursor(
            Instant.ofEpochMilli(Long.parseLong(parts[0], RADIX)),
            Instant.ofEpochMilli(Long.parseLong(parts[1], RADIX)),
            unreadSeqs.get());
      }
    } catch (NumberFormatException _) {
      // Reported below.
    }
    throw OperationException.invalidField(
        "cursor", "is not valid. Pass the cursor of an earlier response, or omit it.");
  }

  /** Returns both times and each range's bounds, except the last bound, separated by dots. */
  String format() {
    return String.join(
        ".",
        Long.toString(since.toEpochMilli(), RADIX),
        Long.toString(issuedAt.toEpochMilli(), RADIX),
        unreadSeqs.format());
  }

  /** Returns the cursor after the numbers from {@code firstSeq} to {@code lastSeq} are read. */
  ListenCursor advance(long firstSeq, long lastSeq) {
    return new ListenCursor(
        since, issuedAt, unreadSeqs.subtract(SeqSet.between(firstSeq, lastSeq)));
  }
}
