package dev.belay.internal.dispatch.attempt;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.belay.internal.destination.AddressPolicy;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.spi.Destination;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Transform;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Applies a destination's transform and the address policy, for an attempt and for a preview. */
public final class TransformRunner {
  public static final String CANCELLED_REASON = "the script set cancel";

  private TransformRunner() {}

  /**
   * Returns the result of {@link Transform#apply}, or {@code event} unchanged if there is no
   * transform.
   */
  public static CompletableFuture<Transform.Result> transformEvent(
      Destination destination, Event event, SourceFormat format, AddressPolicy addressPolicy) {
    Transform transform = destination.transform();
    return transform == null
        ? completedFuture(new Transform.Result.Transformed(event, destination.target(), List.of()))
        : transform
            .apply(event, destination.target(), format)
            .thenApply(result -> applyAddressPolicy(result, addressPolicy));
  }

  /** Rejects a forbidden IP address at once. The transport checks the addresses of a host name. */
  private static Transform.Result applyAddressPolicy(
      Transform.Result result, AddressPolicy addressPolicy) {
    if (!(result instanceof Transform.Result.Transformed transformed
        && transformed.target() instanceof RewrittenHttpTarget target
        && target.addressPolicy() != null)) {
      return result;
    }
    Optional<String> error =
        target.target() instanceof EndpointTarget endpoint
            ? endpoint.operatorSettings().findUrlError(endpoint.url())
            : addressPolicy.findUrlError(target.target().url());
    return error.isPresent()
        ? new Transform.Result.Failed(
            "transform: the script's url " + error.get(), result.logLines())
        : new Transform.Result.Transformed(
            transformed.event(),
            new RewrittenHttpTarget(target.configuredTarget(), target.target(), addressPolicy),
            result.logLines());
  }

  /**
   * Returns Belay's signature headers for {@code body}. Another origin gets none of the operator's,
   * with which it could send events to the destination. A tenant's script can sign any body anyway.
   */
  public static Headers signBody(
      Destination destination, EventId eventId, byte[] body, Instant now) {
    return RewrittenHttpTarget.isOtherOrigin(destination.target())
            && !destination.queueId().isEndpoint()
        ? Headers.NONE
        : destination.profile().signer().sign(eventId, body, now);
  }
}
