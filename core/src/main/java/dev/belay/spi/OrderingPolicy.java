package dev.belay.spi;

import dev.belay.model.ExternallyNamed;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a destination orders the events of one key.
 *
 * @param version where to read an event's version, or null if versions are not compared
 * @param transitions which event types may follow which, or null if any may
 * @param predecessorTimeout how long an early event is deferred while it waits for its predecessors
 * @param onStale applies only with a {@code version} or {@code transitions}
 */
public record OrderingPolicy(
    @Nullable VersionSelector version,
    @Nullable StageGraph transitions,
    Duration predecessorTimeout,
    OnStale onStale,
    OnDead onDead) {

  /** The {@link #predecessorTimeout} if none is configured: 30 seconds. */
  public static final Duration DEFAULT_PREDECESSOR_TIMEOUT = Duration.ofSeconds(30);

  /** Returns a policy that delivers a key's events one at a time, in the order received. */
  public static OrderingPolicy ofArrivalOrder(OnDead onDead) {
    return new OrderingPolicy(null, null, DEFAULT_PREDECESSOR_TIMEOUT, OnStale.DELIVER, onDead);
  }

  /** Returns whether a version or a transition rule can find an event stale. */
  public boolean hasStalenessRules() {
    return version != null || transitions != null;
  }

  /** What happens to an event that is behind its key's version or stage. */
  public enum OnStale implements ExternallyNamed {
    /** It is not delivered, and its delivery ends as skipped. */
    SKIP("skip"),
    /** It becomes a dead letter. */
    DEAD("dead"),
    /** It is delivered with {@code belay-stale: true}. */
    DELIVER("deliver");

    private final String externalName;

    OnStale(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /** What happens to the later events of a key that has a dead letter. */
  public enum OnDead implements ExternallyNamed {
    /** They are held until the dead letter is replayed or discarded. */
    HOLD("hold"),
    /** They are delivered. */
    CONTINUE("continue");

    private final String externalName;

    OnDead(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }
}
