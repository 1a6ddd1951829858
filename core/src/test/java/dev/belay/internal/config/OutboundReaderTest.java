package dev.belay.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutboundReaderTest {
  private static OutboundConfig readOutboundConfig(String settings) {
    return ConfigReader.read("outbound: {" + settings + "}", Path.of("belay.yaml"), Map.of())
        .outbound();
  }

  @Test
  void defaultTenantConcurrencyIsAtLeastEndpointConcurrency() {
    assertThat(readOutboundConfig("concurrency: 200").tenantLimits().maxConcurrencyPerTenant())
        .isEqualTo(200);
    assertThat(
            readOutboundConfig("concurrency: 200, tenant-concurrency: 5")
                .tenantLimits()
                .maxConcurrencyPerTenant())
        .isEqualTo(5);
  }

  @Test
  void portalUrlRejectsPathOtherThanPortal() {
    assertThat(readOutboundConfig("portal-url: 'https://a.test/portal/'").portalUrl())
        .isEqualTo("https://a.test");
    assertThat(readOutboundConfig("portal-url: 'http://portal/'").portalUrl())
        .isEqualTo("http://portal");
    assertThatThrownBy(() -> readOutboundConfig("portal-url: 'https://a.test/hooks'"))
        .hasMessageContaining("always at /portal");
  }

  @Test
  void httpsOnlyIsOffByDefault() {
    assertThat(readOutboundConfig("").httpsOnly()).isFalse();
    assertThat(readOutboundConfig("https-only: true").httpsOnly()).isTrue();
  }

  @Test
  void portalSettingsAreNormalized() {
    assertThat(readOutboundConfig("").portal()).isEqualTo(PortalConfig.DEFAULT);
    assertThat(
            readOutboundConfig(
                    """
                    portal: {name: Shop, color: '#0A7', theme: dark, logo: 'https://cdn.test:8443/a.svg?v=2',
                     embed-origins: ['HTTPS://App.test/', 'https://*.shop.test, http://localhost:*']}
                    """)
                .portal())
        .isEqualTo(
            new PortalConfig(
                "Shop",
                new PortalConfig.Logo("https://cdn.test:8443/a.svg?v=2", "https://cdn.test:8443"),
                0x00aa77,
                PortalConfig.Theme.DARK,
                List.of("https://app.test", "https://*.shop.test", "http://localhost:*")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "https://*",
        "https://*.com",
        "app.test",
        "https://a.test/page",
        "https://a.test;x"
      })
  void invalidEmbedOriginIsRejected(String origin) {
    assertThatThrownBy(() -> readOutboundConfig("portal: {embed-origins: '" + origin + "'}"))
        .hasMessageContaining("outbound.portal.embed-origins has \"" + origin + "\"");
  }

  @Test
  void allErrorsAreReportedTogether() {
    assertThatThrownBy(() ->
            readOutboundConfig(
                "allow-networks: [10.1], headers: sivx, socket: 9, notify: ops, portal-url: shop.test"))
        .hasMessageContainingAll(
            "outbound.allow-networks must be an IP address or a range",
            "outbound.headers must be one of standard, svix, both",
            "Did you mean \"sockets\"?",
            "outbound.notify names \"ops\", which is not a destination",
            "outbound.portal-url must start with http");
  }
}
