package dev.belay.internal.access;

import dev.belay.model.ExternallyNamed;

/** What an entry of the audit log records. */
public enum AuditAction implements ExternallyNamed {
  API_KEY_CREATE("api-key.create"),
  API_KEY_REVOKE("api-key.revoke"),
  SESSION_CREATE("session.create"),
  SESSION_REVOKE("session.revoke"),
  MASTER_KEY_ROTATE("master-key.rotate"),
  REPLAY_START("replay.start"),
  DISCARD_START("discard.start"),
  BACKFILL_START("backfill.start"),
  ERASURE_START("erasure.start"),
  RECONCILIATION_START("reconciliation.start"),
  ACTION_CANCEL("action.cancel"),
  DESTINATION_PAUSE("destination.pause"),
  DESTINATION_RESUME("destination.resume"),
  DESTINATION_RETRY("destination.retry"),
  SOURCE_CREATE("source.create"),
  SOURCE_UPDATE("source.update"),
  SOURCE_DELETE("source.delete"),
  DESTINATION_CREATE("destination.create"),
  DESTINATION_UPDATE("destination.update"),
  DESTINATION_DELETE("destination.delete"),
  TENANT_CREATE("tenant.create"),
  TENANT_UPDATE("tenant.update"),
  TENANT_DELETE("tenant.delete"),
  ENDPOINT_CREATE("endpoint.create"),
  ENDPOINT_UPDATE("endpoint.update"),
  ENDPOINT_DELETE("endpoint.delete"),
  ENDPOINT_ROTATE_SECRET("endpoint.rotate-secret"),
  ENDPOINT_UPDATE_HEADERS("endpoint.update-headers"),
  ENDPOINT_UPDATE_TRANSFORMATION("endpoint.update-transformation"),
  ENDPOINT_UPDATE_OAUTH("endpoint.update-oauth"),
  ENDPOINT_UPDATE_TLS("endpoint.update-tls"),
  ENDPOINT_ROTATE_TOKEN("endpoint.rotate-token"),
  ENDPOINT_RECOVER("endpoint.recover"),
  ENDPOINT_REPLAY("endpoint.replay"),
  INTEGRATION_CREATE("integration.create"),
  INTEGRATION_UPDATE("integration.update"),
  INTEGRATION_DELETE("integration.delete"),
  INTEGRATION_ROTATE_KEY("integration.rotate-key"),
  MESSAGE_BROADCAST("message.broadcast"),
  EVENT_TYPE_CREATE("event-type.create"),
  EVENT_TYPE_UPDATE("event-type.update"),
  EVENT_TYPE_DELETE("event-type.delete"),
  MESSAGE_RESEND("message.resend"),
  MESSAGE_ERASE("message.erase"),
  RESPONSE_ERASE("response.erase"),
  PORTAL_LINK_CREATE("portal-link.create"),
  PORTAL_LINK_REVOKE("portal-link.revoke"),
  BODY_READ("body.read"),
  BODY_SEARCH("body.search"),
  SECRET_READ("secret.read"),
  EXPORT_READ("export.read"),
  BACKUP_READ("backup.read");

  private final String externalName;

  AuditAction(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  @Override
  public String toString() {
    return externalName;
  }
}
