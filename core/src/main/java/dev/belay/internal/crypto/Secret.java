package dev.belay.internal.crypto;

/** A credential whose {@code toString} is redacted, so that it cannot be logged by accident. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
