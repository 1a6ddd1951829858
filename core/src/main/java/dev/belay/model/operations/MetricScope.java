package dev.belay.model.operations;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.QueueId;

/**
 * The scope for which traffic is counted, such as one source. The configuration bounds the number
 * of scopes.
 */
public record MetricScope(Kind kind, String name) {
  /** All sources and destinations, except alert channels. */
  public static final MetricScope ALL = new MetricScope(Kind.ALL, "");

  /** The endpoints of all tenants, as one destination. */
  public static final MetricScope TENANTS = ofDestination(SearchFilter.TENANTS);

  /**
   * The scope of the retention task. Its last activity is the last time that the task found nothing
   * left to delete.
   */
  public static final MetricScope RETENTION = new MetricScope(Kind.BACKGROUND_TASK, "retention");

  /**
   * The length of a counting period for every scope except {@link #ALL}, whose period is 10
   * seconds.
   */
  public static final long MINUTE_MILLIS = 60_000;

  /** What a scope's name refers to. */
  public enum Kind implements ExternallyNamed {
    /** The whole gateway. The name is empty. */
    ALL("all"),
    /** The requests to one source. */
    SOURCE("source"),
    /** The deliveries to one destination, over all its partitions. */
    DESTINATION("destination"),
    /** A background task, such as retention. */
    BACKGROUND_TASK("chore");

    private final String externalName;

    Kind(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /** Returns the scope of the source {@code name}. */
  public static MetricScope ofSource(String name) {
    return new MetricScope(Kind.SOURCE, name);
  }

  /** Returns the scope of the destination {@code name}. */
  public static MetricScope ofDestination(String name) {
    return new MetricScope(Kind.DESTINATION, name);
  }

  /** Returns the name of the destination that {@code queueName} belongs to. */
  public static String toDestinationName(String queueName) {
    return new QueueId(queueName).isEndpoint()
        ? SearchFilter.TENANTS
        : new QueueId(queueName).getDestinationName();
  }

  /** Returns whether the deliveries of {@code queueName} count toward this scope. */
  public boolean includesQueue(String queueName) {
    return kind == Kind.ALL
        || (kind == Kind.DESTINATION && name.equals(toDestinationName(queueName)));
  }

  /** Returns the key of this scope in the database. */
  public String toStorageKey() {
    return kind.getExternalName() + ":" + name;
  }

  /** Returns the length of the periods in which this scope's traffic is counted. */
  public long getPeriodMillis() {
    return kind == Kind.ALL ? MINUTE_MILLIS / 6 : MINUTE_MILLIS;
  }

  /** Returns the start of the period that contains {@code epochMillis}. */
  public long truncateToPeriod(long epochMillis) {
    return epochMillis - epochMillis % getPeriodMillis();
  }
}
