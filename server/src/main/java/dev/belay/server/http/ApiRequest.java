package dev.belay.server.http;

import dev.belay.internal.memory.MemoryReservation;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/**
 * An authorized API request whose body has been read.
 *
 * @param reservation the memory that is reserved for {@code body}
 */
public record ApiRequest(
    RoutingContext context, Principal principal, byte[] body, MemoryReservation reservation) {
  public String getPathParameter(String name) {
    return context.pathParam(name);
  }

  public @Nullable String getHeader(String name) {
    return context.request().getHeader(name);
  }

  public Parameters parseQuery() {
    return Parameters.decode(context.request().query());
  }
}
