package dev.belay.server.web;

/** A refused sign-in, whose message is shown on the sign-in form. */
public final class SignInException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final long retryAfterSeconds;

  public SignInException(int status, String message) {
    this(status, message, 0);
  }

  private SignInException(int status, String message, long retryAfterSeconds) {
    super(message, null, false, false);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }

  public static SignInException ofRateLimit(String message, long retryAfterSeconds) {
    return new SignInException(429, message, retryAfterSeconds);
  }

  public int getStatus() {
    return status;
  }

  /** Returns 0 unless the sign-in was refused by a rate limit. */
  public long getRetryAfterSeconds() {
    return retryAfterSeconds;
  }
}
