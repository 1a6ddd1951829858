package dev.belay.internal.text;

import java.util.Locale;

/** Formats a count with its singular or plural noun, such as "1 event" or "1,200 events". */
public final class CountFormat {
  private CountFormat() {}

  public static String format(long count, String singular, String plural) {
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? singular : plural);
  }
}
