package dev.belay.model;

/**
 * Identifies a delivery queue. Only this class knows how queue names are spelled:
 *
 * <ul>
 *   <li>{@code shop}: a configured destination
 *   <li>{@code shop~2}: a partition of a destination
 *   <li>{@code @tenant/endpoint}: a tenant's endpoint
 *   <li>{@code alert:oncall}: an alert channel
 * </ul>
 *
 * @param name the stored name, which is the {@code destination} of the queue's deliveries
 */
public record QueueId(String name) {
  /**
   * The prefix of every endpoint's queue name. Those names sort bytewise from this value up to
   * {@link #ENDPOINTS_END}.
   */
  public static final String ENDPOINTS_START = "@";

  /** The first string that sorts bytewise after all endpoints' queue names. */
  public static final String ENDPOINTS_END = "A";

  /** Separates a destination's name from a partition's number. */
  public static final String PARTITION_SEPARATOR = "~";

  private static final char TENANT_SEPARATOR = '/';
  private static final String ALERT_CHANNEL_PREFIX = "alert:";

  /** Returns the queue of a destination's partition. {@code partitionNumber} starts at 1. */
  public static QueueId ofPartition(String destinationName, int partitionNumber) {
    return new QueueId(destinationName + PARTITION_SEPARATOR + partitionNumber);
  }

  /**
   * Returns the queue of a tenant's endpoint.
   *
   * @throws IllegalArgumentException if {@code tenantId} contains a slash
   */
  public static QueueId ofEndpoint(String tenantId, String endpointId) {
    if (tenantId.indexOf(TENANT_SEPARATOR) >= 0) {
      throw new IllegalArgumentException("tenantId must not contain a slash");
    }
    return new QueueId(getTenantRangeStart(tenantId) + endpointId);
  }

  /** Returns the queue of an alert channel. */
  public static QueueId ofAlertChannel(String channelName) {
    return new QueueId(ALERT_CHANNEL_PREFIX + channelName);
  }

  /** Returns the prefix of all queue names of {@code tenantId}. */
  public static String getTenantRangeStart(String tenantId) {
    return ENDPOINTS_START + tenantId + TENANT_SEPARATOR;
  }

  /** Returns the first string that sorts bytewise after all queue names of {@code tenantId}. */
  public static String getTenantRangeEnd(String tenantId) {
    return ENDPOINTS_START + tenantId + (char) (TENANT_SEPARATOR + 1);
  }

  /** Returns whether this is the queue of a tenant's endpoint. */
  public boolean isEndpoint() {
    return name.startsWith(ENDPOINTS_START) && name.indexOf(TENANT_SEPARATOR) >= 0;
  }

  /** Returns whether this is the queue of an alert channel. */
  public boolean isAlertChannel() {
    return name.startsWith(ALERT_CHANNEL_PREFIX);
  }

  /** Returns {@link #name} without its partition number, if it has one. */
  public String getDestinationName() {
    int separatorIndex = name.indexOf(PARTITION_SEPARATOR);
    return separatorIndex < 0 ? name : name.substring(0, separatorIndex);
  }

  /**
   * Returns the id of the endpoint's tenant.
   *
   * @throws IllegalStateException unless {@link #isEndpoint}
   */
  public String getTenantId() {
    return name.substring(ENDPOINTS_START.length(), requireTenantSeparatorIndex());
  }

  /**
   * Returns the id of the endpoint.
   *
   * @throws IllegalStateException unless {@link #isEndpoint}
   */
  public String getEndpointId() {
    return name.substring(requireTenantSeparatorIndex() + 1);
  }

  private int requireTenantSeparatorIndex() {
    if (!isEndpoint()) {
      throw new IllegalStateException("Queue \"" + name + "\" is not a tenant's endpoint");
    }
    return name.indexOf(TENANT_SEPARATOR);
  }

  @Override
  public String toString() {
    return name;
  }
}
