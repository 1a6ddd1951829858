package dev.belay.server.console;

/** How the event page renders an event's body, headers, path, query and responses. */
public enum PayloadDisplay {
  SHOWN,
  /** Each is an empty element, in whose place refresh.js keeps what the page already shows. */
  PLACEHOLDER,
  /** The role may not read payloads. */
  FORBIDDEN,
  ERASED
}
