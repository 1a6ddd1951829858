package dev.belay.server.oidc;

import dev.belay.internal.text.LogSanitizer;

/** A failed sign-in. The message continues the sentence "Single sign-on failed: ". */
public final class OidcException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MAX_MESSAGE_LENGTH = 700;

  private final int status;

  private OidcException(int status, String message) {
    super(LogSanitizer.sanitize(message, MAX_MESSAGE_LENGTH), null, false, false);
    this.status = status;
  }

  /** Returns an exception for a sign-in that the provider or Belay has refused. */
  public static OidcException ofRejection(String message) {
    return new OidcException(401, message);
  }

  /** Returns an exception for a provider that is unreachable, or whose response is unusable. */
  static OidcException ofProviderFailure(String message) {
    return new OidcException(502, message);
  }

  /** Returns the HTTP status of the page that reports the failure. */
  public int getStatus() {
    return status;
  }
}
