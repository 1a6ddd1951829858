package dev.belay.internal.config;

import dev.belay.internal.config.destination.AttemptSettings;
import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.StandardWebhooksSigner.HeaderNames;
import dev.belay.internal.event.TenantLimits;
import dev.belay.internal.ingest.source.IpRangeSet;
import dev.belay.spi.OrderingPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Reads {@code outbound}. */
final class OutboundReader {

  static final List<String> KEYS =
      List.of(
          "allow-networks",
          "https-only",
          "headers",
          "timeout",
          "concurrency",
          "retry",
          "max-age",
          "tenant-concurrency",
          "tenant-backlog",
          "sockets",
          "max-payload",
          "disable-after",
          "notify",
          "on-dead",
          "portal-url",
          "portal",
          "proxy");

  private static final int MIN_SOCKETS = 8;
  private static final int MAX_SOCKETS = 1_000_000;

  private OutboundReader() {}

  static OutboundConfig read(ConfigNode root) {
    ConfigNode node = root.get("outbound").allowKeys(KEYS);
    Set<String> destinationNames = root.get("destinations").asMap().keySet();
    AttemptSettings attemptSettings = AttemptSettings.read(node, Set.of(OutboundConfig.HTTP_GONE));
    TenantLimits defaultLimits = TenantLimits.DEFAULT;
    return new OutboundConfig(
        new AddressPolicy(
            node.get("allow-networks")
                .mapItems(range -> range.asIpRange().map(IpRangeSet::parseRange))),
        node.get("https-only").asBoolean().orElse(false),
        node.get("headers").asEnum(HeaderNames.class).orElse(HeaderNames.STANDARD),
        attemptSettings.timeout(),
        attemptSettings.concurrency(),
        attemptSettings.retry(),
        new TenantLimits(
            node.get("tenant-concurrency")
                .asInteger(1, AttemptSettings.MAX_CONCURRENCY)
                .orElse(
                    Math.max(
                        defaultLimits.maxConcurrencyPerTenant(), attemptSettings.concurrency())),
            node.get("sockets")
                .asInteger(MIN_SOCKETS, MAX_SOCKETS)
                .orElse(defaultLimits.maxConnections())),
        node.get("tenant-backlog").asInteger(1, 999_999_999).orElse(1_000_000),
        node.get("max-payload").asSizeBytes().orElse(1 << 20),
        node.get("disable-after").asDuration().orElse(Duration.ofDays(5)),
        node.get("notify").mapItems(name -> name.asOneOf(destinationNames, "a destination")),
        node.get("on-dead").asEnum(OrderingPolicy.OnDead.class).orElse(OrderingPolicy.OnDead.HOLD),
        node.get("portal-url").parseWith(OutboundReader::parseBaseUrl).orElse(null),
        PortalConfigReader.read(node.get("portal")),
        node.get("proxy").asProxy().withDefault(root.get("proxy").asProxy().server()).server());
  }

  private static String parseBaseUrl(String text) {
    String base = text.strip().replaceFirst("(?<!/)(/portal)?/*$", "");
    HttpUrl url = HttpUrl.parse(base);
    if (url.credentials() != null || !url.requestTarget().equals("/") || base.contains("#")) {
      throw new IllegalArgumentException(
          "must be only a scheme and a host, such as https://hooks.example.com, since the portal is always at /portal.");
    }
    return base;
  }
}
