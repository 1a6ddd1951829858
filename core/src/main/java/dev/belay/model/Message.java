package dev.belay.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;

/**
 * One attempt at one delivery, as a transport receives it.
 *
 * @param attempt the attempt number, which starts at 1 and continues across replays
 * @param replay how many times the delivery has been replayed
 * @param stale whether an ordering rule found the event stale but is configured to deliver it
 * @param relayRound how many times a broker's worker has requeued the delivery since it was opened
 * @param signatureHeaders Belay's own signature of the body, if the destination has a signing key
 */
public record Message(
    DeliveryId delivery,
    Event event,
    int attempt,
    int replay,
    boolean stale,
    int relayRound,
    Headers signatureHeaders) {
  /** Creates an unsigned message in the first relay round. */
  public Message(DeliveryId delivery, Event event, int attempt, int replay, boolean stale) {
    this(delivery, event, attempt, replay, stale, 0, Headers.NONE);
  }

  /** Returns a copy with {@code newEvent}, which must have the same body. */
  public Message withEvent(Event newEvent) {
    return new Message(delivery, newEvent, attempt, replay, stale, relayRound, signatureHeaders);
  }

  /**
   * Returns the event id. It is the same on every attempt and replay, so the receiver can use it as
   * an idempotency key.
   */
  public EventId id() {
    return delivery.event();
  }

  /**
   * Returns the body as UTF-8, decompressed if it is gzip-encoded. Ingestion has checked its
   * decompressed size.
   *
   * @throws UncheckedIOException if {@code Content-Encoding} is gzip but the body is not
   */
  public String text() {
    Payload payload = event.payload();
    String encoding = payload.headers().getFirst("Content-Encoding");
    if (!"gzip".equalsIgnoreCase(encoding) && !"x-gzip".equalsIgnoreCase(encoding)) {
      return new String(payload.body(), UTF_8);
    }
    try (var input = new GZIPInputStream(new ByteArrayInputStream(payload.body()))) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException exception) {
      throw new UncheckedIOException(
          "Content-Encoding is gzip, but the body is not valid gzip", exception);
    }
  }
}
