package dev.belay.internal.config.destination;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.text.DurationFormat;
import dev.belay.spi.Destination;
import dev.belay.spi.RetryPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The timeout, concurrency and retry settings, which destinations and {@code outbound} have in
 * common.
 */
public record AttemptSettings(Duration timeout, int concurrency, RetryPolicy retry) {
  public static final int MAX_CONCURRENCY = 4096;
  private static final Duration MAX_TIMEOUT = Duration.ofHours(1);
  private static final Duration MAX_RETRY_DELAY = Duration.ofDays(365);

  public static AttemptSettings read(ConfigNode node, Set<Integer> nonRetryableStatuses) {
    ConfigNode retryNode = node.get("retry");
    RetryPolicy defaultPolicy = RetryPolicy.DEFAULT;
    return new AttemptSettings(
        node.get("timeout")
            .asDuration(Duration.ofMillis(1), MAX_TIMEOUT)
            .orElse(Destination.DEFAULT_TIMEOUT),
        node.get("concurrency")
            .asInteger(1, MAX_CONCURRENCY)
            .orElse(Destination.DEFAULT_CONCURRENCY),
        new RetryPolicy(
            retryNode.isPresent() ? readRetryDelays(retryNode) : defaultPolicy.delays(),
            node.get("max-age").asDuration().orElse(defaultPolicy.maxAge()),
            nonRetryableStatuses));
  }

  private static List<Duration> readRetryDelays(ConfigNode node) {
    if (node.isText()
        && node.asText().filter(text -> DurationFormat.parse(text).isEmpty()).isPresent()) {
      node.reportError(
          "must list the delays between attempts, such as [5s, 1m, 1h], or be [] for no retry.");
      return List.of();
    }
    return node.mapItems(delayNode -> delayNode.asDuration(Duration.ZERO, MAX_RETRY_DELAY));
  }
}
