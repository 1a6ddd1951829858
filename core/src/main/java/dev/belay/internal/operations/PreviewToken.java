package dev.belay.internal.operations;

import dev.belay.internal.store.operations.BulkActionRepository.MatchCounts;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code preview} value that a dry run returns. It holds the dry run's time, and the highest
 * event sequence number and match count that the confirming request may affect. It has nothing that
 * is derived from the filter's text.
 *
 * @param cursor the ID after which an unfinished dry run continues, or null if it is finished
 */
record PreviewToken(Instant matchedAt, long lastSeq, MatchCounts counts, @Nullable Long cursor) {
  private static final Pattern TOKEN_PATTERN =
      Pattern.compile(
          "(\\d{1,14})-(\\d{1,15})-(\\d{1,18})(?:-(\\d{1,18})-(\\d{1,18})-(\\d{1,18}))?");

  static PreviewToken parse(String text) {
    Matcher matcher = TOKEN_PATTERN.matcher(text.strip());
    if (!matcher.matches()) {
      throw OperationException.invalid(
          "preview is \"%s\", but must be the preview value of a dry run."
              .formatted(LogSanitizer.sanitize(text, 60)));
    }
    return new PreviewToken(
        Instant.ofEpochMilli(parseGroup(matcher, 1)),
        parseGroup(matcher, 2),
        new MatchCounts(parseGroup(matcher, 3), parseGroup(matcher, 4), parseGroup(matcher, 5)),
        matcher.group(6) == null ? null : parseGroup(matcher, 6));
  }

  /** Returns zero for a group that is absent. */
  private static long parseGroup(Matcher matcher, int group) {
    return Long.parseLong(Objects.requireNonNullElse(matcher.group(group), "0"));
  }

  @Override
  public String toString() {
    String text = matchedAt.toEpochMilli() + "-" + lastSeq + "-" + counts.matchedCount();
    return cursor == null
        ? text
        : text + "-" + counts.staleCount() + "-" + counts.alreadyAppliedCount() + "-" + cursor;
  }
}
