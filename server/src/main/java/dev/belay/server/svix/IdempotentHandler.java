package dev.belay.server.svix;

import dev.belay.internal.tenant.IdempotencyService;
import dev.belay.model.sending.Tenant;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs {@code handler} once per idempotency key, and returns the stored response to each repeat.
 *
 * @param path the route's path, without the API's base path
 * @param tenantLoader returns the tenant for the path's {@code :app} parameter
 */
record IdempotentHandler(
    String path,
    Function<SendingRequest, Tenant> tenantLoader,
    Function<SendingRequest, SendingResponse> handler) {
  private static final int MAX_POLL_COUNT = 100;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  SendingResponse handle(SendingRequest request) {
    String key = request.getIdempotencyKey();
    if (key == null) {
      return handler.apply(request);
    }
    // A tenant's token must not get the response to an operator's request.
    String scope =
        (request.findTenantAccess() == null ? "" : "tenant ") + computeIdempotencyScope(request);
    IdempotencyService idempotency = request.sending().getIdempotencyService();
    return BlockingExecutor.pollUntilPresent(
            MAX_POLL_COUNT,
            POLL_INTERVAL,
            () -> idempotency.tryRunOnce(scope, key, () -> handler.apply(request).toBytes()))
        .map(SendingResponse::fromBytes)
        .orElseThrow(() ->
            new HttpStatusException(
                ErrorType.UNAVAILABLE,
                "another request with this idempotency key is still running"));
  }

  /**
   * Returns the request's path, with the tenant's id substituted for {@code :app}. The id is used
   * because a uid can be reassigned to another tenant, which must never get the first tenant's
   * stored responses.
   */
  private String computeIdempotencyScope(SendingRequest request) {
    return Stream.of(path.substring(1).split("/"))
        .map(segment ->
            segment.equals(":app")
                ? tenantLoader.apply(request).id()
                : segment.startsWith(":")
                    ? request.getPathParameter(segment.substring(1))
                    : segment)
        .collect(Collectors.joining("/"));
  }
}
