package dev.belay.internal.destination;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.stream.Stream;

/**
 * Classifies an IP address by IANA's special-purpose registries. The first matching constant
 * applies.
 */
public enum AddressKind {
  UNSPECIFIED("an unspecified address", "0.0.0.0/8", "::/128"),
  LOOPBACK("a loopback address", "127.0.0.0/8", "::1/128"),
  PRIVATE(
      "a private address",
      "10.0.0.0/8",
      "172.16.0.0/12",
      "192.168.0.0/16",
      "fc00::/7",
      "fec0::/10"),
  SHARED("a carrier-grade NAT address", "100.64.0.0/10"),
  LINK_LOCAL("a link-local address", "169.254.0.0/16", "fe80::/10"),
  /** Azure serves its platform services at this address, which is otherwise public. */
  CLOUD_HOST("a cloud host's own address", "168.63.129.16/32"),
  MULTICAST("a multicast address", "224.0.0.0/4", "ff00::/8"),
  DOCUMENTATION(
      "an address for documentation",
      "192.0.2.0/24",
      "198.51.100.0/24",
      "203.0.113.0/24",
      "2001:db8::/32",
      "3fff::/20"),
  /** 6to4 and its relays, Teredo, local NAT64, and the IPv4-compatible and -translated forms. */
  TUNNEL(
      "an address that is tunnelled to another",
      "2002::/16",
      "192.88.99.0/24",
      "2001::/32",
      "64:ff9b:1::/48",
      "::/96",
      "::ffff:0:0:0/96"),
  /** The last three ranges are all of IPv6 outside 2000::/3, its only global unicast block. */
  RESERVED(
      "a reserved address",
      "192.0.0.0/24",
      "198.18.0.0/15",
      "240.0.0.0/4",
      "2001::/23",
      "::/3",
      "4000::/2",
      "8000::/1"),
  PUBLIC("a public address");

  /**
   * IPv4-mapped addresses and NAT64's well-known prefix, which both route to the embedded IPv4
   * address.
   */
  private static final List<IPAddress> IPV4_EMBEDDING_RANGES =
      parseRanges("::ffff:0:0/96", "64:ff9b::/96");

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable list of immutable addresses.
  private final List<IPAddress> ranges;

  AddressKind(String description, String... cidrs) {
    this.description = description;
    this.ranges = parseRanges(cidrs);
  }

  public static AddressKind of(IPAddress address) {
    IPAddress effectiveAddress = unwrapIpv4(address);
    for (AddressKind kind : values()) {
      if (kind.ranges.stream().anyMatch(range -> range.contains(effectiveAddress))) {
        return kind;
      }
    }
    return effectiveAddress.isIPv6() && isIsatap(effectiveAddress) ? TUNNEL : PUBLIC;
  }

  /** An ISATAP address has any prefix, then 0:5efe or 200:5efe, then an IPv4 address. */
  private static boolean isIsatap(IPAddress address) {
    return (address.getSegment(4).getSegmentValue() & ~0x200) == 0
        && address.getSegment(5).getSegmentValue() == 0x5efe;
  }

  /**
   * Returns the embedded IPv4 address if a connection to {@code address} is routed to it, or else
   * {@code address}.
   */
  static IPAddress unwrapIpv4(IPAddress address) {
    return IPV4_EMBEDDING_RANGES.stream().anyMatch(range -> range.contains(address))
        ? address.toIPv6().getEmbeddedIPv4Address()
        : address;
  }

  /** Returns text for messages, such as "a loopback address". */
  public String getDescription() {
    return description;
  }

  private static List<IPAddress> parseRanges(String... cidrs) {
    return Stream.of(cidrs).map(cidr -> new IPAddressString(cidr).getAddress()).toList();
  }
}
