package dev.belay.server.admin;

import dev.belay.internal.masterkey.MasterKeyRotator;
import dev.belay.model.OperationException;
import dev.belay.model.operations.MasterKeyRotation;
import dev.belay.server.http.ApiRequest;
import java.util.List;

/** The admin API handlers that rotate the master key. Every handler blocks. */
record MasterKeyHandlers(MasterKeyRotator rotator) {
  /** Takes no key, because a key that only the request had would be lost at the next restart. */
  MasterKeyRotation startRotation(ApiRequest request) {
    JsonBody.parseOptionalBody(request).rejectRemainingFields(List.of());
    return rotator.startRotation();
  }

  MasterKeyRotation getRotation() {
    return rotator
        .findRotation()
        .orElseThrow(() ->
            new OperationException(
                OperationException.Kind.NOT_FOUND, "The master key has never been rotated."));
  }
}
