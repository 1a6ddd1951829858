package dev.belay.server.http;

import io.vertx.core.Future;

/** Handles a route of a {@link BearerApi}. It is called on the event loop, and must not block. */
@FunctionalInterface
public interface ApiHandler {
  Future<Response> handle(ApiRequest request);
}
