package dev.belay.internal.ordering;

import org.jspecify.annotations.Nullable;

/** The highest version and the furthest stage that have been delivered for a key. */
public record KeyProgress(@Nullable String version, @Nullable String stage) {
  public static final KeyProgress NONE = new KeyProgress(null, null);
}
