package dev.belay.model;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The HTTP response to a {@link Request}. */
public record Answer(int status, Headers headers, byte[] body) {
  private static final Headers JSON_HEADERS = Headers.of("Content-Type", "application/json");
  private static final String RETRY_AFTER_SECONDS = "5";

  /**
   * Returns a response with {@code body} as UTF-8 and the content type {@code application/json}.
   */
  public static Answer ofJson(int status, String body) {
    return new Answer(status, JSON_HEADERS, body.getBytes(UTF_8));
  }

  /**
   * Returns a JSON error response, with {@code Retry-After} if {@code status} is 503. {@code error}
   * is not escaped, so it must be a constant of Belay's and never untrusted text.
   */
  public static Answer ofError(int status, String error) {
    Answer response = ofJson(status, "{\"ok\":false,\"error\":\"" + error + "\"}");
    return status == 503 ? response.withHeader("Retry-After", RETRY_AFTER_SECONDS) : response;
  }

  /** Returns a copy in which {@code value} is the only value of the header {@code name}. */
  public Answer withHeader(String name, String value) {
    return new Answer(status, headers.with(name, value), body);
  }
}
