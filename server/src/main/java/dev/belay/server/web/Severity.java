package dev.belay.server.web;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.operations.DeliveryState;

/** The meaning of a color in the user interface. {@link #toString} returns its CSS class. */
public enum Severity implements ExternallyNamed {
  GOOD("good"),
  WARN("warn"),
  BAD("bad"),
  INFO("info"),
  PLAIN("plain");

  private final String externalName;

  Severity(String externalName) {
    this.externalName = externalName;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  public static Severity of(DeliveryState state) {
    return switch (state) {
      case DELIVERED -> GOOD;
      case PENDING -> INFO;
      case HELD -> WARN;
      case DEAD -> BAD;
      case SKIPPED, DISCARDED -> PLAIN;
    };
  }

  /** Returns this severity, or {@link #PLAIN} if {@code count} is zero. */
  public Severity orPlainIfZero(long count) {
    return count == 0 ? PLAIN : this;
  }

  @Override
  public String toString() {
    return externalName;
  }
}
