package dev.belay.internal.ingest.source;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Request;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A set of IP addresses and CIDR ranges. */
public record IpRangeSet(List<IPAddress> ranges) {
  private static final Pattern ADDRESS_WITH_PORT =
      Pattern.compile("\\[(.+)](?::\\d+)?|([\\d.]+):\\d+");
  private static final Pattern RANGE_SYNTAX =
      Pattern.compile("(\\d+(\\.\\d+){3}|[\\p{XDigit}.]*:[\\p{XDigit}:.]+)(/\\d+)?");
  private static final int MAX_ADDRESS_LENGTH = 64;

  public static boolean isValidRange(String text) {
    return tryParse(text) != null;
  }

  /**
   * Parses an IP address or a CIDR range.
   *
   * @throws IllegalArgumentException if {@code text} is neither
   */
  public static IPAddress parseRange(String text) {
    IPAddress range = tryParse(text);
    if (range == null) {
      throw new IllegalArgumentException(
          "\"%s\" is not an address or a range such as 192.0.2.0/24."
              .formatted(LogSanitizer.sanitize(text, 60)));
    }
    return range.isPrefixed() ? range.toPrefixBlock() : range;
  }

  public boolean contains(@Nullable String text) {
    if (ranges.isEmpty() || text == null || text.contains("/")) {
      return false;
    }
    IPAddress address = tryParse(stripPort(text));
    return address != null && ranges.stream().anyMatch(range -> range.contains(address));
  }

  /**
   * Returns the client's address, treating this set as the trusted proxies. Each proxy appends to
   * X-Forwarded-For, so the result is the last entry that is not a trusted proxy. The client could
   * have forged the earlier entries.
   */
  public @Nullable String resolveClientAddress(Request request) {
    return contains(request.peer())
        ? resolveClientAddress(
            request.peer(), String.join(",", request.headers().getAll("X-Forwarded-For")))
        : request.peer();
  }

  /** Like {@link #resolveClientAddress(Request)}, given the value of X-Forwarded-For. */
  public @Nullable String resolveClientAddress(@Nullable String peer, String forwardedFor) {
    String clientAddress = peer;
    String[] hops = forwardedFor.split(",", -1);
    for (int i = hops.length - 1; i >= 0 && contains(clientAddress); i--) {
      clientAddress =
          hops[i].isBlank()
              ? clientAddress
              : LogSanitizer.sanitize(hops[i].strip(), MAX_ADDRESS_LENGTH);
    }
    return clientAddress;
  }

  /**
   * Returns what identifies the client at {@code text}: its IPv4 address, or its IPv6 /64, all of
   * which one client usually controls. Returns an empty string if {@code text} is not an address.
   */
  public static String toClientNetwork(@Nullable String text) {
    IPAddress address =
        text == null || text.length() > MAX_ADDRESS_LENGTH || text.contains("/")
            ? null
            : tryParse(stripPort(text));
    if (address == null) {
      return "";
    }
    return (address.isIPv6() ? address.toPrefixBlock(64) : address).toCanonicalString();
  }

  private static String stripPort(String text) {
    Matcher matcher = ADDRESS_WITH_PORT.matcher(text);
    return matcher.matches()
        ? Objects.requireNonNullElse(matcher.group(1), matcher.group(2))
        : text;
  }

  // Returns null if {@code text} is invalid. {@code RANGE_SYNTAX} excludes the wildcards and
  // shorthands, such as 10.1, that the library would accept.
  private static @Nullable IPAddress tryParse(String text) {
    IPAddress address =
        RANGE_SYNTAX.matcher(text).matches() ? new IPAddressString(text).getAddress() : null;
    return address != null && address.isIPv4Convertible() ? address.toIPv4() : address;
  }
}
