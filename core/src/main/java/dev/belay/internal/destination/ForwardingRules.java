package dev.belay.internal.destination;

import dev.belay.spi.TypeFilter;
import java.util.List;
import java.util.Locale;

/**
 * The parts of the provider's request that one destination receives.
 *
 * @param headerPatterns lower-case header names, in which {@code *} matches any text
 */
public record ForwardingRules(List<String> headerPatterns, boolean includesQuery) {
  public static final ForwardingRules ALL = new ForwardingRules(List.of("*"), true);

  /** The headers without which the body cannot be decoded are always included. */
  public boolean includesHeader(String headerName) {
    if (headerPatterns.contains("*")
        || headerName.equalsIgnoreCase("Content-Type")
        || headerName.equalsIgnoreCase("Content-Encoding")) {
      return true;
    }
    return !headerPatterns.isEmpty()
        && new TypeFilter(headerPatterns).accepts(headerName.toLowerCase(Locale.ROOT));
  }
}
