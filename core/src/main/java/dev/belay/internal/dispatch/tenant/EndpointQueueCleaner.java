package dev.belay.internal.dispatch.tenant;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.dispatch.queue.DispatchContext;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Dead-letters the waiting deliveries of disabled endpoints and discards those of deleted ones, one
 * chunk at a time.
 */
final class EndpointQueueCleaner {
  private static final String DISABLED_REASON = "the endpoint is disabled";
  private static final String DELETED_REASON = "the endpoint was deleted";

  /**
   * Deliveries queued after {@code loadedAtMillis} are excluded, because the endpoint may have been
   * enabled again.
   */
  private record CleanupRequest(EndpointResolver.Entry entry, long loadedAtMillis) {}

  private final DispatchContext context;
  private final ActiveEndpointRegistry registry;
  private final Map<ActiveEndpoint, CleanupRequest> pendingRequests = new LinkedHashMap<>();
  private boolean cleaning;

  EndpointQueueCleaner(DispatchContext context, ActiveEndpointRegistry registry) {
    this.context = context;
    this.registry = registry;
  }

  void requestCleanup(ActiveEndpoint endpoint, EndpointResolver.Entry entry, long loadedAtMillis) {
    pendingRequests.put(endpoint, new CleanupRequest(entry, loadedAtMillis));
    if (!cleaning) {
      cleanNextChunk();
    }
  }

  void removeEndpoint(ActiveEndpoint endpoint) {
    pendingRequests.remove(endpoint);
  }

  private void cleanNextChunk() {
    cleaning = !pendingRequests.isEmpty();
    if (!cleaning) {
      return;
    }
    ActiveEndpoint endpoint = pendingRequests.keySet().iterator().next();
    CleanupRequest request = requireNonNull(pendingRequests.remove(endpoint));
    context.runOnCompletion(
        request.entry() instanceof EndpointResolver.Entry.Disabled(boolean holdsKeys)
            ? context
                .deadLetters()
                .markWaitingAsDead(
                    endpoint.queueName, request.loadedAtMillis(), DISABLED_REASON, holdsKeys)
            : context
                .deadLetters()
                .discardWaiting(endpoint.queueName, request.loadedAtMillis(), DELETED_REASON),
        endedCount -> {
          if (endedCount > 0) {
            registry.requestSettings(endpoint);
          }
          cleanNextChunk();
        },
        this::cleanNextChunk);
  }
}
