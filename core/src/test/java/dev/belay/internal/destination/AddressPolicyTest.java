package dev.belay.internal.destination;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.ingest.source.IpRangeSet;
import inet.ipaddr.IPAddressString;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests pure functions only, with no DNS lookup or connection. */
class AddressPolicyTest {
  private static final AddressPolicy PUBLIC_ONLY_POLICY = AddressPolicy.PUBLIC_ONLY;

  private static InetAddress parseAddress(String literal) {
    return new IPAddressString(literal).getAddress().toInetAddress();
  }

  private static Optional<String> findHostError(AddressPolicy policy, String host) {
    return policy.findUrlError(HttpUrl.parse("https://" + host + "/hook"));
  }

  @ParameterizedTest
  @CsvSource({
    "UNSPECIFIED, 0.0.0.0 0.255.255.255 :: ::ffff:0.0.0.0",
    "LOOPBACK, 127.0.0.1 127.255.255.254 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::7f00:1",
    "PRIVATE, 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 fc00::1 fd00:ec2::254 fec0::1 64:ff9b::10.0.0.1",
    "SHARED, 100.64.0.0 100.100.100.200 100.127.255.255",
    "LINK_LOCAL, 169.254.169.254 fe80::1 febf::1 ::ffff:169.254.169.254",
    "CLOUD_HOST, 168.63.129.16",
    "MULTICAST, 224.0.0.1 239.255.255.255 ff02::1",
    "DOCUMENTATION, 192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1",
    "TUNNEL, 2002:7f00:1:: 2002:808:808:: 192.88.99.1 2001:0:4136:e378:8000:63bf:3fff:fdd2 64:ff9b:1::1",
    "TUNNEL, ::127.0.0.1 ::ffff:0:10.0.0.1 2600::5efe:a00:1 2600::200:5efe:a00:1",
    "RESERVED, 192.0.0.192 198.18.0.1 198.19.255.255 240.0.0.1 255.255.255.255 100::1 2001:2::1 5f00::1 e000::1",
  })
  void nonPublicAddressIsRejectedWithItsKind(AddressKind expectedKind, String literals) {
    for (String literal : literals.split(" ", -1)) {
      assertThat(PUBLIC_ONLY_POLICY.findBlockedKind(parseAddress(literal)))
          .as(literal)
          .contains(expectedKind);
      assertThat(
              findHostError(
                  PUBLIC_ONLY_POLICY, literal.contains(":") ? "[" + literal + "]" : literal))
          .get()
          .asString()
          .contains(expectedKind.getDescription(), "allow-networks");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "126.255.255.255",
        "128.0.0.0", "172.15.255.255", "172.32.0.0", "198.20.0.0", "223.255.255.255", "2001:200::1",
        "2600::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"
      })
  void addressAdjacentToBlockedRangeIsAllowed(String literal) {
    assertThat(PUBLIC_ONLY_POLICY.findBlockedKind(parseAddress(literal))).isEmpty();
  }

  @Test
  void ipv4MappedAddressIsClassifiedByEmbeddedAddress() throws Exception {
    byte[] bytes = new IPAddressString("::ffff:10.0.0.1").getAddress().getBytes();
    assertThat(PUBLIC_ONLY_POLICY.findBlockedKind(Inet6Address.getByAddress(null, bytes, 0)))
        .contains(AddressKind.PRIVATE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2130706433",
        "0x7f000001",
        "0X7F.1",
        "0177.0.0.1",
        "127.1",
        "0",
        "127.0.0.1.",
        "010.0.0.1",
        "1.2.3.256",
        "１２７.０.０.１",
        "localhost",
        "LOCALHOST.",
        "app.localhost",
        "shop.test@127.0.0.1"
      })
  void alternativeAddressNotationIsRejectedInUrl(String host) {
    assertThat(findHostError(PUBLIC_ONLY_POLICY, host)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shop.test",
        "10.shop.test",
        "3com.test.",
        "localhost.test",
        "11.0.0.1",
        "[2600::1]"
      })
  void hostNameOrPublicAddressIsAllowedInUrl(String host) {
    assertThat(findHostError(PUBLIC_ONLY_POLICY, host)).isEmpty();
  }

  @Test
  void allowedNetworksPermitOnlyTheirOwnAddresses() {
    var policy =
        new AddressPolicy(
            List.of(IpRangeSet.parseRange("10.1.0.0/16"), IpRangeSet.parseRange("127.0.0.1")));
    assertThat(policy.findBlockedKind(parseAddress("10.1.2.3"))).isEmpty();
    assertThat(policy.findBlockedKind(parseAddress("64:ff9b::10.1.2.3"))).isEmpty();
    assertThat(findHostError(policy, "localhost")).isEmpty();
    assertThat(policy.findBlockedKind(parseAddress("10.2.0.0"))).contains(AddressKind.PRIVATE);
    assertThat(policy.findBlockedKind(parseAddress("::1"))).contains(AddressKind.LOOPBACK);
  }
}
