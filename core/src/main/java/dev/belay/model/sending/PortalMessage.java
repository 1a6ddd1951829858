package dev.belay.model.sending;

import java.util.List;
import java.util.Map;

/**
 * A message with the state of its deliveries, as the portal shows it.
 *
 * @param failureReasons why each delivery that has failed or awaits a retry is not delivered, by
 *     endpoint id
 */
public record PortalMessage(
    TenantMessage message, List<EndpointDelivery> deliveries, Map<String, String> failureReasons) {}
