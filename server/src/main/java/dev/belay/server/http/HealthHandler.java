package dev.belay.server.http;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Serves {@code /healthz} and {@code /readyz} for any method, and responds with 404 to any other
 * path.
 */
public final class HealthHandler implements Handler<HttpServerRequest> {
  private static final String LIVENESS_PATH = "/healthz";
  private static final String READINESS_PATH = "/readyz";

  private final Supplier<Optional<String>> unreadyReasonSupplier;

  /**
   * Creates a handler.
   *
   * @param unreadyReasonSupplier returns why Belay is not ready, or empty if it is ready. It must
   *     not block.
   */
  public HealthHandler(Supplier<Optional<String>> unreadyReasonSupplier) {
    this.unreadyReasonSupplier = unreadyReasonSupplier;
  }

  /** Returns a handler for the public listener, which does not disclose why Belay is not ready. */
  public HealthHandler withUnreadyReasonHidden() {
    return new HealthHandler(() -> unreadyReasonSupplier.get().map(_ -> "not ready"));
  }

  static boolean isHealthCheck(String path) {
    return path.equals(LIVENESS_PATH) || path.equals(READINESS_PATH);
  }

  @Override
  public void handle(HttpServerRequest request) {
    boolean isReadinessCheck = READINESS_PATH.equals(request.path());
    if (!isReadinessCheck && !LIVENESS_PATH.equals(request.path())) {
      AdminJsonMapper.toErrorResponse(
              404,
              "This is the public listener, which receives webhooks at /in/{source}. The admin API is on another port.")
          .sendTo(request.response());
      return;
    }
    Optional<String> reason = isReadinessCheck ? unreadyReasonSupplier.get() : Optional.empty();
    request
        .response()
        .setStatusCode(reason.isEmpty() ? 200 : 503)
        .putHeader("Content-Type", "text/plain; charset=utf-8")
        .putHeader("Cache-Control", "no-store")
        .end(reason.orElse("ok") + "\n");
  }
}
