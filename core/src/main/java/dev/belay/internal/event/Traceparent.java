package dev.belay.internal.event;

import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Creates and parses W3C {@code traceparent} header values. */
public final class Traceparent {
  private static final String TEMPLATE = "00-" + "0".repeat(32) + "-" + "0".repeat(16) + "-00";
  private static final HexFormat HEX = HexFormat.of();

  private Traceparent() {}

  /**
   * Returns the {@code traceparent} in {@code headers} if it is valid, or else starts a new trace.
   */
  public static String extractOrCreate(Headers headers) {
    String headerValue = headers.getFirst("traceparent");
    return headerValue != null && isValid(headerValue) ? headerValue : createRoot();
  }

  public static String createRoot() {
    var random = ThreadLocalRandom.current();
    return formatRoot(random.nextLong(), random.nextLong() | 1);
  }

  /** Returns whether Belay started the trace. Such a trace has no parent span from the sender. */
  public static boolean isCreatedByBelay(String traceparent) {
    return getSpanId(traceparent)
        .equals(deriveSpanId(HexFormat.fromHexDigitsToLong(traceparent, 19, 35)));
  }

  /**
   * Returns the stored {@code traceparent} of {@code event} if it is valid. Otherwise derives the
   * value from {@code id}, so that all attempts share a trace.
   */
  public static String computeForEvent(Event event, EventId id) {
    String storedTraceparent = event.traceparent();
    return storedTraceparent != null && isValid(storedTraceparent)
        ? storedTraceparent
        : formatRoot(id.seq(), mixBits(id.salt()) | 1);
  }

  /** Returns a value with the event's trace ID and the attempt's span ID. */
  public static String computeForAttempt(Message message) {
    String eventTraceparent = computeForEvent(message.event(), message.id());
    return eventTraceparent.substring(0, 36)
        + computeAttemptSpanId(message.delivery(), message.attempt())
        + eventTraceparent.substring(52);
  }

  /**
   * Span IDs are derived from {@code id}, so that any node can compute them without storing them.
   */
  public static String computeIngestSpanId(EventId id) {
    return deriveSpanId(mixBits(id.salt()) + id.seq());
  }

  public static String computeAttemptSpanId(DeliveryId id, int attemptNumber) {
    return deriveSpanId(mixBits(mixBits(id.event().salt()) ^ id.toDatabaseKey()) + attemptNumber);
  }

  public static String getTraceId(String traceparent) {
    return traceparent.substring(3, 35);
  }

  public static String getSpanId(String traceparent) {
    return traceparent.substring(36, 52);
  }

  private static String formatRoot(long traceIdHighBits, long traceIdLowBits) {
    return "00-"
        + HEX.toHexDigits(traceIdHighBits)
        + HEX.toHexDigits(traceIdLowBits)
        + "-"
        + deriveSpanId(traceIdLowBits)
        + "-01";
  }

  private static String deriveSpanId(long seed) {
    return HEX.toHexDigits(mixBits(seed) | 1);
  }

  private static long mixBits(long seed) {
    return new SplittableRandom(seed).nextLong();
  }

  public static boolean isValid(String traceparent) {
    if (traceparent.length() != TEMPLATE.length() || !traceparent.startsWith("00")) {
      return false;
    }
    for (int i = 0; i < traceparent.length(); i++) {
      char c = traceparent.charAt(i);
      // Bit 0x20 is set in digits and lower-case letters. Testing it, and not two ranges, avoids
      // mispredicted branches on random IDs.
      boolean isLowerCaseHex = HexFormat.isHexDigit(c) && (c & 0x20) != 0;
      if (TEMPLATE.charAt(i) == '-' ? c != '-' : !isLowerCaseHex) {
        return false;
      }
    }
    // Neither the trace ID nor the span ID may be all zeros.
    return !traceparent.regionMatches(3, TEMPLATE, 3, 32)
        && !traceparent.regionMatches(36, TEMPLATE, 36, 16);
  }
}
