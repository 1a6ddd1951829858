package dev.belay.internal.metrics;

import dev.belay.internal.admission.IngestListener;
import dev.belay.internal.dispatch.attempt.AttemptListener;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.DeliveryId;
import dev.belay.spi.AttemptResult;

/**
 * Receives this node's ingested events, attempts and business outcomes as they occur.
 * Implementations must not block.
 */
public interface EngineListener extends IngestListener, AttemptListener {
  /** Called when a business outcome is reported after its attempt has finished. */
  default void onOutcomeReported(DeliveryId deliveryId, String outcome) {}

  /** Returns whether {@code result} has an attempt that was not accepted. */
  static boolean isFailedAttempt(DeliveryResult result) {
    return result.attempt() != null
        && !(result.attempt().result() instanceof AttemptResult.Accepted);
  }
}
