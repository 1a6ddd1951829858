package dev.belay.internal.text;

import dev.belay.internal.crypto.Sha256;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Shortens a sender's text to fit an index and a header, while keeping different texts distinct.
 */
public final class LabelTruncator {
  public static final int MAX_LENGTH = 512;
  private static final int PREFIX_LENGTH = 64;

  private LabelTruncator() {}

  /**
   * Returns {@code text}, or if it exceeds {@code MAX_LENGTH} a prefix followed by a hash of the
   * full text.
   */
  public static @Nullable String truncate(@Nullable String text) {
    if (text == null || text.length() <= MAX_LENGTH) {
      return text;
    }
    return LogSanitizer.sanitize(text, PREFIX_LENGTH)
        + "~"
        + HexFormat.of().formatHex(Sha256.hashStrings(text), 0, 16);
  }
}
