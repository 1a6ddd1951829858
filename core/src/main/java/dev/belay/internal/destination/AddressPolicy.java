package dev.belay.internal.destination;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressNetwork;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Decides which addresses a tenant's endpoint may have: public ones, and those in {@code
 * allowedNetworks}. It performs no I/O.
 */
public record AddressPolicy(List<IPAddress> allowedNetworks) {
  public static final AddressPolicy PUBLIC_ONLY = new AddressPolicy(List.of());

  /** A host that ends in a number is an IP address, because no top-level domain is numeric. */
  private static final Pattern NUMERIC_HOST = Pattern.compile("(.*\\.)?(\\d+|0x\\p{XDigit}*)\\.?");

  private static final Pattern DOTTED_DECIMAL =
      Pattern.compile("(0|[1-9]\\d{0,2})(\\.(0|[1-9]\\d{0,2})){3}");
  private static final Pattern LOCALHOST = Pattern.compile("(.*\\.)?localhost\\.?");

  /**
   * Returns the kind of {@code address} if connections to it are forbidden, or empty if they are
   * allowed.
   */
  public Optional<AddressKind> findBlockedKind(InetAddress address) {
    return findBlockedKind(new IPAddressNetwork.IPAddressGenerator().from(address.getAddress()));
  }

  /**
   * Returns the error in {@code url} that is detectable without DNS, or empty if there is none. The
   * text continues a sentence that starts with "the URL". If a host name passes, its resolved
   * addresses are still checked on each connection.
   */
  public Optional<String> findUrlError(HttpUrl url) {
    String host = url.host();
    if (LOCALHOST.matcher(host).matches()) {
      return findAddressError("127.0.0.1").flatMap(_ -> findAddressError("::1"));
    }
    if (host.contains(":")) {
      return findAddressError(host);
    }
    if (!NUMERIC_HOST.matcher(host).matches()) {
      return Optional.empty();
    }
    // Resolvers interpret octal, hexadecimal and shortened forms differently.
    return DOTTED_DECIMAL.matcher(host).matches() && new IPAddressString(host).isIPv4()
        ? findAddressError(host)
        : Optional.of("must give an IPv4 address as four decimal numbers from 0 to 255.");
  }

  private Optional<String> findAddressError(String literal) {
    return findBlockedKind(new IPAddressString(literal).getAddress())
        .map(kind ->
            "points at "
                + kind.getDescription()
                + ", which outbound.allow-networks does not list.");
  }

  private Optional<AddressKind> findBlockedKind(IPAddress address) {
    IPAddress effectiveAddress = AddressKind.unwrapIpv4(address);
    return allowedNetworks.stream().anyMatch(range -> range.contains(effectiveAddress))
        ? Optional.empty()
        : Optional.of(AddressKind.of(address)).filter(kind -> kind != AddressKind.PUBLIC);
  }
}
