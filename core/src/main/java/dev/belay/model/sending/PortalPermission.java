package dev.belay.model.sending;

import dev.belay.model.ExternallyNamed;

/** An action that a portal token permits for its tenant. */
public enum PortalPermission implements ExternallyNamed {
  /** Viewing endpoints, messages and attempts, but no secrets. */
  VIEW("VIEW"),
  /** Viewing signing secrets and unmasked URLs. */
  VIEW_SECRET("VIEW_SECRET"),
  /** Rotating signing secrets. */
  MANAGE_SECRET("MANAGE_SECRET"),
  /** Resending and recovering messages, and sending test messages. */
  CREATE_ATTEMPTS("CREATE_ATTEMPTS"),
  /** Creating, changing and deleting endpoints, and viewing their unmasked URLs. */
  MANAGE_ENDPOINT("MANAGE_ENDPOINT"),
  /** Viewing, changing and testing endpoints' transformations, whose input has the unmasked URL. */
  MANAGE_TRANSFORMATIONS("MANAGE_TRANSFORMATIONS");

  private final String externalName;

  PortalPermission(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }
}
