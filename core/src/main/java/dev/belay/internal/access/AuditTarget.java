package dev.belay.internal.access;

/** Formats the {@link AuditEntry#target} of the resources that several actions apply to. */
public final class AuditTarget {
  private AuditTarget() {}

  public static String ofTenant(String tenantId) {
    return "tenant:" + tenantId;
  }

  public static String ofEndpoint(String tenantId, String endpointId) {
    return "endpoint:" + tenantId + "/" + endpointId;
  }

  public static String ofDestination(String name) {
    return "destination:" + name;
  }

  public static String ofEvent(String eventId) {
    return "event:" + eventId;
  }

  public static String ofAction(long id) {
    return "action:" + id;
  }
}
