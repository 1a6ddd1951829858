package dev.belay.spi;

import java.util.Map;

/**
 * What a {@link DestinationType} may use to create its transport.
 *
 * @param environment the environment variables, such as those that hold a cloud SDK's credentials
 */
public record TransportContext(Map<String, String> environment) {
  /** Omits the variables, since they may hold secrets. */
  @Override
  public String toString() {
    return "TransportContext";
  }
}
