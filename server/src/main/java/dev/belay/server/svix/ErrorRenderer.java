package dev.belay.server.svix;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.PageRequest;
import dev.belay.server.http.HttpStatusException;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;

/** Writes an error in one of the two formats that Svix's SDKs parse. */
final class ErrorRenderer {
  record ErrorOut(String code, String detail) {}

  record ValidationErrorsOut(List<ValidationError> detail) {}

  record ValidationError(List<String> loc, String msg, String type) {}

  private ErrorRenderer() {}

  static SendingResponse render(HttpServerRequest request, HttpStatusException error) {
    String message = error.getMessage();
    int status = error.getStatus();
    return switch (error.getType()) {
      case INVALID -> renderInvalidValue(error.getLocation(), message);
      case MALFORMED -> renderError(status, "bad_request", message);
      case UNAUTHENTICATED -> renderError(status, "authentication_failed", message);
      case FORBIDDEN, CSRF_CHECK_FAILED -> renderError(status, "insufficient_access", message);
      case NOT_FOUND -> renderError(status, "not_found", message);
      // 404 rather than 501, which the SDKs would retry.
      case UNKNOWN_PATH, UNKNOWN_METHOD ->
          renderError(
              404,
              "not_supported",
              "%s %s is not supported. /openapi.json lists the supported routes."
                  .formatted(
                      LogSanitizer.sanitize(request.method().name(), 20),
                      LogSanitizer.sanitize(request.path(), 200)));
      case CONFLICT -> renderError(status, "conflict", message);
      case LOCKED -> renderError(status, "locked", message);
      case TOO_LARGE -> renderError(status, "payload_too_large", message);
      case BACKLOG_FULL -> renderError(status, "backlog_full", message);
      case INTERNAL -> renderError(status, "server_error", message);
      case UNAVAILABLE ->
          renderError(
              status,
              "unavailable",
              "Belay is temporarily unavailable: " + message + ". Try again.");
      case MASTER_KEY_UNAVAILABLE -> renderError(status, "master_key_unavailable", message);
    };
  }

  private static SendingResponse renderError(int status, String code, String detail) {
    return SendingResponse.of(status, new ErrorOut(code, detail));
  }

  private static SendingResponse renderInvalidValue(String location, String message) {
    if (location.equals("query." + PageRequest.CURSOR_FIELD)) {
      return renderInvalidValue(
          "query.iterator",
          "iterator is invalid. Use the iterator from the previous page of this list.");
    }
    var error = new ValidationError(List.of(location.split("\\.", -1)), message, "value_error");
    return SendingResponse.of(422, new ValidationErrorsOut(List.of(error)));
  }
}
