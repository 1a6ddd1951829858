package dev.belay.server.http;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.access.PayloadAccessException;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A request failure that is sent to the client as an HTTP error response. The message is safe to
 * disclose.
 */
public final class HttpStatusException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(HttpStatusException.class);

  /**
   * The values of {@link OperationException#getField} that every API reads from the URL. All other
   * fields are located in the body.
   */
  private static final Map<String, String> LOCATIONS_BY_FIELD =
      Map.of(
          PageRequest.CURSOR_FIELD,
          "query",
          "limit",
          "query",
          "lease_duration_ms",
          "query",
          "consumer_id",
          "path");

  private final ErrorType type;
  private final String location;

  public HttpStatusException(ErrorType type, String message) {
    this(type, message, "body");
  }

  private HttpStatusException(ErrorType type, String message, String location) {
    super(message, null, false, false);
    this.type = type;
    this.location = location;
  }

  public static HttpStatusException invalidBody(String message) {
    return new HttpStatusException(ErrorType.INVALID, message);
  }

  static HttpStatusException invalidParameter(String name, String message) {
    return new HttpStatusException(ErrorType.INVALID, message, "query." + name);
  }

  /**
   * Returns a 404 exception for a kind of resource, such as "destination". {@code resourceName}
   * appears in the message, so it must not be text from the URL.
   */
  public static HttpStatusException notFound(String resourceName) {
    return new HttpStatusException(ErrorType.NOT_FOUND, "There is no such " + resourceName + ".");
  }

  /**
   * Converts {@code failure} to the exception that is reported to the client. An unexpected failure
   * is logged with {@code path}, and becomes a 500.
   */
  public static HttpStatusException from(Throwable failure, @Nullable String path) {
    return switch (failure) {
      case HttpStatusException exception -> exception;
      case OperationException exception -> from(exception);
      case PayloadAccessException _ ->
          new HttpStatusException(
              ErrorType.FORBIDDEN,
              "%s needs the role %s."
                  .formatted(
                      failure.getMessage(),
                      RolePermissions.formatRolesWith(Permission.READ_PAYLOADS)));
      case LedgerException _ ->
          new HttpStatusException(ErrorType.UNAVAILABLE, String.valueOf(failure.getMessage()));
      case CompletionException _ when failure.getCause() != null ->
          from(requireNonNull(failure.getCause()), path);
      default -> {
        LOG.error(
            "Request failed: path={}", LogSanitizer.sanitize(String.valueOf(path), 200), failure);
        yield new HttpStatusException(
            ErrorType.INTERNAL, "The server failed unexpectedly. Its log has the details.");
      }
    };
  }

  private static HttpStatusException from(OperationException exception) {
    ErrorType type =
        switch (exception.getKind()) {
          case INVALID -> ErrorType.INVALID;
          case NOT_FOUND -> ErrorType.NOT_FOUND;
          case LOCKED -> ErrorType.LOCKED;
          case CONFLICT -> ErrorType.CONFLICT;
          case TOO_LARGE -> ErrorType.TOO_LARGE;
          case BACKLOG_FULL -> ErrorType.BACKLOG_FULL;
          case MASTER_KEY_UNAVAILABLE -> ErrorType.MASTER_KEY_UNAVAILABLE;
        };
    String field = exception.getField();
    return new HttpStatusException(
        type,
        String.valueOf(exception.getMessage()),
        field == null ? "body" : LOCATIONS_BY_FIELD.getOrDefault(field, "body") + "." + field);
  }

  public ErrorType getType() {
    return type;
  }

  public int getStatus() {
    return type.getStatus();
  }

  /** Returns the path to the invalid value, such as {@code body.url} or {@code query.limit}. */
  public String getLocation() {
    return location;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
