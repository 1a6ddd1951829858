package dev.belay.model.sending;

/**
 * A sign-in link to one tenant's portal. {@code url} contains {@code token}, so both are secret.
 */
public record PortalLink(String url, String token) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
