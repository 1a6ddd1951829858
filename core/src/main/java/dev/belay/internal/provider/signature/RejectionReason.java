package dev.belay.internal.provider.signature;

/**
 * The reason why a request is rejected.
 *
 * @param cause a label from a small fixed set
 * @param detail shown to the operator, never to the sender
 * @param logDetail {@code detail} without any value that may come from the request's body
 */
public record RejectionReason(int status, String cause, String detail, String logDetail)
    implements VerificationResult {
  public static final String MISSING_SIGNATURE = "missing-signature";
  public static final String BAD_SIGNATURE = "bad-signature";
  public static final String STALE_TIMESTAMP = "stale-timestamp";
  public static final String MALFORMED_TOKEN = "malformed-token";
  public static final String WRONG_ALGORITHM = "wrong-algorithm";
  public static final String WRONG_CLAIM = "wrong-claim";

  /** The advice for a correctly signed request whose time is outside the tolerance. */
  public static final String CLOCK_SKEW_ADVICE =
      "The likely cause is clock skew. Check this machine's clock.";

  public static final RejectionReason AMBIGUOUS_JSON =
      createUnauthorized(
          BAD_SIGNATURE,
          "the body is invalid JSON or has a duplicate field, so it may contain values that were not signed.");

  public RejectionReason(int status, String cause, String detail) {
    this(status, cause, detail, detail);
  }

  /**
   * Creates a reason whose detail is {@code format} with {@code %s} replaced by the quoted {@code
   * value}. The log detail omits the value, which comes from the request's body.
   */
  public static RejectionReason createWithBodyValue(
      int status, String cause, String format, String value) {
    return new RejectionReason(
        status,
        cause,
        format.formatted('"' + value + '"'),
        format.formatted("(shown by belay rejected)"));
  }

  public static RejectionReason createUnauthorized(String cause, String detail) {
    return new RejectionReason(401, cause, detail);
  }

  public RejectionReason withAdvice(String advice) {
    return new RejectionReason(status, cause, detail + " " + advice, logDetail + " " + advice);
  }
}
