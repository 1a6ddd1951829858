package dev.belay.internal.tenant;

import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.model.OperationException;
import dev.belay.model.QueueId;
import dev.belay.model.Rate;
import dev.belay.spi.Destination;
import dev.belay.spi.Target;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operator's settings for sending webhooks to tenants.
 *
 * @param maxTenantBacklog the number of unfinished deliveries at which a tenant's new messages are
 *     rejected
 * @param disableAfter how long an endpoint may fail continuously before it is disabled
 * @param operationalEventDestinations the destinations in {@code outbound.notify}
 * @param typedEventDestinations those of them that have {@code types}
 * @param deadLettersHoldKeys whether a dead letter blocks the later messages with its ordering key
 */
public record SendingConfig(
    EndpointTarget.OperatorSettings operatorSettings,
    int maxPayloadBytes,
    int maxTenantBacklog,
    Duration attemptTimeout,
    Duration disableAfter,
    Duration retention,
    Duration dedupeWindow,
    List<String> operationalEventDestinations,
    List<String> typedEventDestinations,
    boolean deadLettersHoldKeys,
    DestinationFactory destinationFactory) {
  private static final int MAX_URL_LENGTH = 4096;

  /** Creates an endpoint's destination, with the operator's settings for attempts. */
  public interface DestinationFactory {
    Destination createDestination(QueueId queueId, Target target, @Nullable Rate rate);
  }

  /**
   * Throws an {@link OperationException} that names {@code field} unless a tenant may use {@code
   * url}.
   */
  public void validateUrl(String field, String url) {
    FieldValidator.validateLength(field, url, MAX_URL_LENGTH);
    try {
      operatorSettings
          .findUrlError(HttpUrl.parse(url))
          .ifPresent(error -> {
            throw OperationException.invalidField(field, error);
          });
    } catch (IllegalArgumentException exception) {
      throw OperationException.invalidField(field, String.valueOf(exception.getMessage()));
    }
  }

  /**
   * Returns how long after the deletion of a tenant or an endpoint an attempt that was in flight
   * may still be recorded.
   */
  public Duration getDeletionGracePeriod() {
    return attemptTimeout.plusMinutes(1);
  }
}
