package dev.belay.internal.ingest.source;

import dev.belay.internal.provider.signature.RejectionReason;

/** Rejects a request with a {@link RejectionReason}, skipping the remaining ingestion steps. */
public final class RequestRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final transient RejectionReason reason;

  public RequestRejectedException(RejectionReason reason) {
    super(reason.cause(), null, false, false);
    this.reason = reason;
  }
}
