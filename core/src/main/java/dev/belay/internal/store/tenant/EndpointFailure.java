package dev.belay.internal.store.tenant;

import dev.belay.model.sending.EndpointAttempt;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A period in which every attempt to an endpoint has failed.
 *
 * @param lastAttempt null if the last failed attempt is no longer stored
 */
public record EndpointFailure(Instant since, @Nullable EndpointAttempt lastAttempt) {
  public EndpointFailure mapAttempt(UnaryOperator<EndpointAttempt> mapper) {
    return lastAttempt == null ? this : new EndpointFailure(since, mapper.apply(lastAttempt));
  }

  /** Returns false if the last attempt got no response, so that its text is Belay's own error. */
  public boolean hasResponseBody() {
    return lastAttempt != null
        && lastAttempt.statusCode() != 0
        && !lastAttempt.response().isBlank();
  }
}
