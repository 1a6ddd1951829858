package dev.belay.server.http;

/** Why a request failed, with the HTTP status of its response. */
public enum ErrorType {
  /** The request is not valid HTTP. */
  MALFORMED(400),
  /** A parameter or a field of the body is invalid. */
  INVALID(400),
  UNAUTHENTICATED(401),
  FORBIDDEN(403),
  CSRF_CHECK_FAILED(403),
  NOT_FOUND(404),
  UNKNOWN_PATH(404),
  UNKNOWN_METHOD(405),
  CONFLICT(409),
  TOO_LARGE(413),
  LOCKED(423),
  BACKLOG_FULL(429),
  INTERNAL(500),
  /**
   * The exception message must be a sentence fragment that names the cause, such as "too many
   * requests are in progress". Each route group embeds it in its own sentence.
   */
  UNAVAILABLE(503),
  MASTER_KEY_UNAVAILABLE(503);

  private final int status;

  ErrorType(int status) {
    this.status = status;
  }

  public int getStatus() {
    return status;
  }
}
