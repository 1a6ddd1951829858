package dev.belay.server.http;

/**
 * What a {@link Route} requires of a {@link Principal}. {@link RolePermissions} maps each role to a
 * set of these.
 */
public enum Permission {
  /** Granted to every client, even without credentials. */
  PUBLIC,
  /** Granted to every client with valid credentials. */
  AUTHENTICATED,

  READ_METRICS,
  /** Read everything except payloads and secrets. */
  READ,
  /** Read the bodies and headers of events, and receivers' responses. */
  READ_PAYLOADS,
  /** Read endpoints' signing secrets and custom headers. */
  READ_SECRETS,
  READ_AUDIT_LOG,
  /** Download events in bulk. */
  EXPORT,
  /** Replay, discard, cancel, pause, resume, retry and resend. */
  OPERATE,
  /** Lease, acknowledge and reject the deliveries of pull destinations. */
  PULL,
  PUBLISH,
  REPORT_OUTCOMES,
  /** Create, replace and delete managed sources and destinations, and preview unsaved settings. */
  MANAGE_DEFINITIONS,
  /** Create, update and delete tenants, endpoints and event types. */
  MANAGE_TENANTS,
  CREATE_PORTAL_LINKS,
  /** Create, list and revoke API keys, and rotate the master key. */
  MANAGE_KEYS,
  /** Erase stored payloads and responses. */
  ERASE,
  /** Download the database and the generated master key. */
  BACKUP,

  // Each PORTAL_ permission applies only to the tenant that the principal's token belongs to.
  PORTAL_LOG_OUT,
  PORTAL_VIEW,
  PORTAL_VIEW_SECRET,
  PORTAL_MANAGE_SECRET,
  PORTAL_CREATE_ATTEMPTS,
  PORTAL_MANAGE_ENDPOINT,
  PORTAL_MANAGE_TRANSFORMATIONS,
  /** Read polling endpoints. Their own tokens may read only their own. */
  PORTAL_POLL
}
