package dev.belay.internal.redaction;

import static dev.belay.internal.access.Actor.HIDDEN;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Redacts stored errors, dead-letter reasons and notes, which may quote a body or a response.
 *
 * <p>A stored text does not record which of its parts Belay wrote, so only the beginning that
 * matches an allowlist is kept. A new or reworded message is hidden until it is listed here.
 */
final class DiagnosticRedactor {
  private static final String DURATION = "(?:\\d{1,4}[a-z]{1,2}){1,5}";

  private static final Pattern VISIBLE_FAILURE =
      compileAlternatives(
          // HTTP
          "the receiver returned HTTP \\d{3}",
          "the receiver closed the connection without a response",
          "the response is not HTTP\\. Check the port, and whether it needs https",
          "the response headers exceed \\d+ KB",
          "timed out: no response within " + DURATION,
          "timed out after "
              + DURATION
              + " while (?:connecting|resolving the host name|performing the TLS handshake|waiting for)",
          "(?:the connection failed: )?Connection (?:refused|reset(?: by peer)?|timed out)",
          "the connection failed:|No route to host|Network is unreachable|no response",
          "the host name (?:does not resolve|has no IP address)",
          "the host resolves to",
          "TLS failed:(?: it does not use TLS| it closed the connection| it requires a client certificate| it rejected the client certificate| its certificate (?:is self-signed|is for another host name|authority is unknown|chain is incomplete|expired))?",
          "cannot get a token from (?:oauth2\\.token-url|tokenUrl):(?: it returned HTTP \\d{3})?",
          "(?:outbound\\.)?proxy",
          // Handlers, consumers and brokers
          "the handler (?:threw|rejected the event:|did not finish within " + DURATION + ")",
          "an earlier run of the handler exceeded its timeout and is still running",
          "nack:|a consumer sent nack",
          "no ack arrived within the timeout of " + DURATION,
          "the broker (?:refused the record:|did not respond within " + DURATION + ")",
          "the (?:message could not be sent|send failed|mail server failed):",
          "the transformed event does not fit in max-message",
          "rabbitmq\\.url:|RabbitMQ rejected the message",
          // Reasons that need no attempt
          "schema:(?: the body (?:is empty|is not JSON|does not match))?",
          "filter:(?: the expression failed)?",
          "transform:(?: the event could not be transformed)?",
          "stale(?::(?: its key has a later event)?)?",
          "not delivered within the max-age of " + DURATION,
          "retries exhausted; the process crashed during the last attempt",
          "the attempt is in flight, or the process crashed during it",
          "the endpoint (?:is disabled|was deleted|was disabled when the message came)",
          "the destination was not configured on the node that received the event",
          "its (?:content was erased|stored body is unreadable|stored body was altered)",
          "internal error in Belay; see its log for the cause",
          "Belay is (?:shutting down|stopping)",
          "missed-while-disabled|unknown");

  /** Matches a text that has another failure as its group 2. */
  private static final List<Pattern> FAILURE_WRAPPERS =
      List.of(
          Pattern.compile("(?s)(retries exhausted; last error: )(.*)()"),
          Pattern.compile("(?s)()(.*)(, which is not retried)"));

  /** A script may derive the host from the body. */
  private static final Pattern CONNECT_FAILURE =
      Pattern.compile("(?s)cannot connect to \\S+: (.*)");

  /** The notes that end in {@code .*} have only settings, event types and operators' reasons. */
  private static final Pattern VISIBLE_NOTE =
      compileAlternatives(
          "(?:recovered|suspect|discarded|erased|not split|not deduplicated|not routed): .*",
          "(?:needs a synchronous response|routed by replay \\d+): .*",
          "deferred for up to .*",
          "no longer deferred: its predecessor did not arrive within " + DURATION,
          "overtook .*?, which arrived first but is a later stage",
          "not checked for staleness:(?: it has no version)?",
          "skipped: (?:the filter is false: .*|the script set cancel|the event has no field|the event lacks the array item that the filter reads)",
          "(?:skipped|dead as stale|sent as stale):(?: version)?");

  private static final Pattern REPLAY_NOTE =
      Pattern.compile("(?s)(replayed: .*? \\(it was [a-z]+(?:: |(?=\\)\\z)))(.*)(\\))");

  /**
   * A reconciliation's error quotes only the provider's API and the database, from these points.
   */
  private static final Pattern RECONCILIATION_QUOTATION =
      Pattern.compile("(?s)(?:: \"|(?<=cannot be stored now): ).*");

  private DiagnosticRedactor() {}

  /** Redacts an attempt's error or a dead letter's reason. Redacting twice changes nothing. */
  static String redactFailure(String text) {
    for (Pattern wrapper : FAILURE_WRAPPERS) {
      Matcher matcher = wrapper.matcher(text);
      if (matcher.matches()) {
        return matcher.group(1) + redactCause(matcher.group(2)) + matcher.group(3);
      }
    }
    return redactCause(text);
  }

  static @Nullable String redactFailureOrNull(@Nullable String text) {
    return text == null ? null : redactFailure(text);
  }

  /**
   * Redacts the failure in group 2 of {@code wrapper}, and keeps its groups 1 and 3. Hides all of a
   * {@code text} that does not match.
   */
  static String redactWrappedFailure(Pattern wrapper, String text) {
    Matcher matcher = wrapper.matcher(text);
    if (!matcher.matches()) {
      return HIDDEN;
    }
    String failure = matcher.group(2);
    return matcher.group(1) + (failure.isEmpty() ? "" : redactFailure(failure)) + matcher.group(3);
  }

  static String redactNote(String text) {
    return text.startsWith("replayed: ")
        ? redactWrappedFailure(REPLAY_NOTE, text)
        : keepVisiblePrefix(VISIBLE_NOTE, text);
  }

  static @Nullable String redactReconciliationError(@Nullable String text) {
    return text == null ? null : RECONCILIATION_QUOTATION.matcher(text).replaceFirst(": " + HIDDEN);
  }

  private static String redactCause(String text) {
    Matcher matcher = CONNECT_FAILURE.matcher(text);
    return matcher.matches()
        ? "cannot connect to "
            + HIDDEN
            + ": "
            + keepVisiblePrefix(VISIBLE_FAILURE, matcher.group(1))
        : keepVisiblePrefix(VISIBLE_FAILURE, text);
  }

  private static String keepVisiblePrefix(Pattern visiblePrefix, String text) {
    Matcher matcher = visiblePrefix.matcher(text);
    if (!matcher.lookingAt()) {
      return HIDDEN;
    }
    return matcher.end() == text.length() ? text : matcher.group() + " " + HIDDEN;
  }

  private static Pattern compileAlternatives(String... alternatives) {
    return Pattern.compile(String.join("|", alternatives), Pattern.DOTALL);
  }
}
