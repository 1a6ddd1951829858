package dev.belay.spi;

import dev.belay.model.Event;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A destination's compiled {@code transform}. Implementations are thread-safe, and are equal if
 * their settings are.
 */
public interface Transform {
  /** The result for one attempt. */
  sealed interface Result {
    /** Returns the script's console output. */
    List<String> logLines();

    /** The attempt sends {@code event} to {@code target}. */
    record Transformed(Event event, Target target, List<String> logLines) implements Result {}

    /** The script set {@code cancel}. */
    record Cancelled(List<String> logLines) implements Result {}

    /** The event cannot be transformed. {@code reason} may quote the body. */
    record Failed(String reason, List<String> logLines) implements Result {}
  }

  /** Returns the script's source text, or null if there is no script. */
  @Nullable String getCode();

  /** Returns the script's {@code env}, whose values are redacted as secrets. */
  default Map<String, String> getEnv() {
    return Map.of();
  }

  /**
   * Returns the size of the largest uncompressed body for which {@link #apply} may be called on an
   * event loop.
   */
  int getMaxInlineBytes();

  /**
   * Returns whether {@code remove} can delete a field from which a source with {@code format} reads
   * the ordering key.
   */
  default boolean mayRemoveKey(SourceFormat format) {
    return false;
  }

  /** Returns the most heap that one call needs, for a decompressed body of that size. */
  long estimateMemoryBytes(int contentBytes);

  /**
   * Transforms a stored {@code event} for an attempt at {@code target}. It parses the body on the
   * calling thread, and runs a script on another.
   */
  CompletableFuture<Result> apply(Event event, Target target, SourceFormat format);
}
