package dev.belay.internal.config;

import dev.belay.model.ExternallyNamed;

/** The work that a node does in a PostgreSQL cluster. */
public enum NodeRole implements ExternallyNamed {
  ALL("all"),
  /** Ingests events and leaves their delivery to other nodes. */
  INGRESS("ingress"),
  /** Delivers the events that other nodes ingested. */
  DELIVERY("delivery");

  private final String externalName;

  NodeRole(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }
}
