package dev.belay.internal.config;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.StandardWebhooksSigner.HeaderNames;
import dev.belay.internal.event.TenantLimits;
import dev.belay.model.QueueId;
import dev.belay.model.Rate;
import dev.belay.spi.DeliveryProfile;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.ProxyServer;
import dev.belay.spi.RetryPolicy;
import dev.belay.spi.Target;
import dev.belay.spi.TypeFilter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings for delivery to tenants' endpoints.
 *
 * @param httpsOnly whether a URL that a tenant sets must use HTTPS
 * @param concurrency the maximum number of concurrent attempts per endpoint
 * @param maxTenantBacklog the number of unfinished deliveries above which a tenant's new messages
 *     are rejected
 * @param disableAfter how long an endpoint may fail continuously before it is disabled
 * @param notifyDestinations the destinations that receive operational events
 * @param onDead whether a dead letter blocks the later messages of its ordering key
 * @param portalUrl the public listener's base URL for tenants, without a trailing slash
 * @param proxy null to connect directly
 */
public record OutboundConfig(
    AddressPolicy addressPolicy,
    boolean httpsOnly,
    HeaderNames headerNames,
    Duration timeout,
    int concurrency,
    RetryPolicy retry,
    TenantLimits tenantLimits,
    int maxTenantBacklog,
    int maxPayloadBytes,
    Duration disableAfter,
    List<String> notifyDestinations,
    OrderingPolicy.OnDead onDead,
    @Nullable String portalUrl,
    PortalConfig portal,
    @Nullable ProxyServer proxy) {
  /** The only response status that is not retried. */
  public static final int HTTP_GONE = 410;

  public static final OutboundConfig DEFAULT = OutboundReader.read(ConfigNode.of(Map.of()));

  public EndpointTarget.OperatorSettings createOperatorSettings() {
    return new EndpointTarget.OperatorSettings(
        addressPolicy, httpsOnly, headerNames, tenantLimits.maxConnections(), proxy);
  }

  /** Creates the destination of one endpoint. */
  public Destination createDestination(QueueId queueId, Target target, @Nullable Rate rate) {
    String recordedUrl =
        target instanceof EndpointTarget endpoint ? endpoint.url().formatWithoutCredentials() : "";
    return new Destination(
        queueId,
        target,
        TypeFilter.ALL,
        timeout,
        concurrency,
        retry,
        rate,
        OrderingPolicy.ofArrivalOrder(onDead),
        null,
        DeliveryProfile.forTenant(target.createSigner(), recordedUrl));
  }
}
