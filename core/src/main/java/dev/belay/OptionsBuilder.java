package dev.belay;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds the settings of a source or a destination, using the keys of {@code belay.yaml}. They are
 * validated like that file when Belay is built. Not thread-safe.
 */
public final class OptionsBuilder {
  final Map<String, Object> values = new LinkedHashMap<>();

  OptionsBuilder() {}

  /**
   * Sets any key. {@code value} is a string, a number, a boolean, a duration, or a list or map of
   * those.
   *
   * @throws IllegalArgumentException if {@code value} is an array
   */
  public OptionsBuilder set(String key, Object value) {
    if (value.getClass().isArray()) {
      throw new IllegalArgumentException(key + " cannot be an array. Pass a String or a List.");
    }
    values.put(key, value);
    return this;
  }

  /** Sets a source's provider preset, such as {@code stripe}. */
  public OptionsBuilder provider(String preset) {
    return set("provider", preset);
  }

  /** Sets the secret. During a rotation, pass several, newest first. */
  public OptionsBuilder secret(String... secrets) {
    return set("secret", List.of(secrets));
  }

  /** Sets the destinations of a source's events. */
  public OptionsBuilder to(String... destinations) {
    return set("to", List.of(destinations));
  }

  /** Sets the URL to which a destination delivers. */
  public OptionsBuilder url(String url) {
    return set("url", url);
  }

  /**
   * Limits a destination to the event types that match {@code patterns}, such as {@code order.*}.
   * By default, it receives all types.
   */
  public OptionsBuilder types(String... patterns) {
    return set("types", List.of(patterns));
  }

  /** Delivers the events of each ordering key one at a time, in order. */
  public OptionsBuilder ordered() {
    return set("ordered", true);
  }

  /**
   * Limits a destination's concurrent attempts, to at most 4096. The default is 8, or 128 for a
   * broker. For a transactional handler, it depends on the size of the pool.
   */
  public OptionsBuilder concurrency(int maxConcurrentAttempts) {
    return set("concurrency", maxConcurrentAttempts);
  }

  /** Sets how long one attempt may take: 15 seconds by default, and at most one hour. */
  public OptionsBuilder timeout(Duration timeout) {
    return set("timeout", timeout);
  }

  /**
   * Sets the delay before each retry. With no delays, a failed delivery is not retried. The default
   * is the schedule of {@link dev.belay.spi.RetryPolicy#DEFAULT}.
   */
  public OptionsBuilder retry(Duration... delays) {
    return set("retry", List.of(delays));
  }

  /** Splits a destination by ordering key into partitions that different nodes can deliver. */
  public OptionsBuilder spread(int partitionCount) {
    return set("spread", partitionCount);
  }
}
