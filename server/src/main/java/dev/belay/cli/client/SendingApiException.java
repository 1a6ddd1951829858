package dev.belay.cli.client;

/** A failure that concerns one resource of a sending API. Other requests may still succeed. */
public final class SendingApiException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  /** {@code status} is 0 if the response was successful, but its content is unusable. */
  public SendingApiException(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  public int getStatus() {
    return status;
  }
}
