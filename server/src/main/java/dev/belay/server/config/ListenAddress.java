package dev.belay.server.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The host and port of a listener. Port 0 selects any free port. An IPv6 {@code host} has no
 * brackets.
 */
public record ListenAddress(String host, int port) {
  private static final Pattern ADDRESS_PATTERN =
      Pattern.compile("(?:(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]*)):)?(\\d{1,5})");

  /**
   * Parses {@code host:port}, or a port alone, which uses {@code defaultHost}. Returns empty if
   * {@code text} is invalid.
   */
  public static Optional<ListenAddress> parse(String text, String defaultHost) {
    Matcher matcher = ADDRESS_PATTERN.matcher(text);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String host = matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
    int port = Integer.parseInt(matcher.group(3));
    return port > 65_535
        ? Optional.empty()
        : Optional.of(new ListenAddress(host == null || host.isEmpty() ? defaultHost : host, port));
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
