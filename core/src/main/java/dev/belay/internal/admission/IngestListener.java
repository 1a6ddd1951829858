package dev.belay.internal.admission;

import dev.belay.model.operations.Rejection;

/**
 * Is notified of each event that this node ingests and each request that it rejects. It must not
 * block or throw, since the sender is waiting for its response.
 */
public interface IngestListener {
  default void onIngested(IngestRecord ingestRecord) {}

  default void onRejected(Rejection rejection) {}
}
