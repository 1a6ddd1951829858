package dev.belay.spi;

import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * The ways in which delivery to an operator's destination and to a tenant's endpoint differ.
 *
 * @param maxLogLevel the most severe level at which the destination's failures are logged
 * @param recordedUrl the URL to store with each attempt, without credentials
 */
public record DeliveryProfile(
    Signer signer,
    ProbePolicy probePolicy,
    Level maxLogLevel,
    QuotaClass quotaClass,
    @Nullable String recordedUrl) {

  /**
   * While the circuit breaker is open, the probe interval doubles from {@code
   * initialIntervalMillis} to {@code maxIntervalMillis}.
   *
   * @param probesSuspectedOutage whether to probe after failures that are too few to open the
   *     breaker
   */
  public record ProbePolicy(
      long initialIntervalMillis, long maxIntervalMillis, boolean probesSuspectedOutage) {}

  /** The share of the node's memory and threads that a destination uses. */
  public enum QuotaClass {
    /** Each destination has its own limits. */
    OPERATOR,
    /** All tenants' endpoints share one set of limits. */
    TENANT
  }

  private static final ProbePolicy FREQUENT_PROBES = new ProbePolicy(1_000, 10_000, true);
  private static final ProbePolicy INFREQUENT_PROBES = new ProbePolicy(2_000, 300_000, false);

  /** Returns the profile of a destination that the operator has configured. */
  public static DeliveryProfile forOperator(Signer signer) {
    return new DeliveryProfile(signer, FREQUENT_PROBES, Level.WARN, QuotaClass.OPERATOR, null);
  }

  /**
   * Returns the profile of a tenant's endpoint. It is probed rarely and logged at DEBUG, because
   * some of thousands of endpoints are always down.
   */
  public static DeliveryProfile forTenant(Signer signer, String recordedUrl) {
    return new DeliveryProfile(
        signer, INFREQUENT_PROBES, Level.DEBUG, QuotaClass.TENANT, recordedUrl);
  }

  /** Returns the less severe of {@code level} and {@link #maxLogLevel}. */
  public Level limitLogLevel(Level level) {
    return level.toInt() > maxLogLevel.toInt() ? maxLogLevel : level;
  }
}
