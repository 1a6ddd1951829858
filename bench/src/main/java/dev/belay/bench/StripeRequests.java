package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.SplittableRandom;
import javax.crypto.Mac;

/**
 * Creates signed Stripe requests with random ids and text, so that they are neither sorted nor
 * compressible. Not thread-safe.
 */
final class StripeRequests {
  static final String SECRET = "whsec_load";
  static final byte[] STUCK_KEY = "pi_stuck".getBytes(ISO_8859_1);

  private static final int PADDING_OFFSET_COUNT = 65_536;
  private static final String PADDING = generatePadding();

  private final long runId = System.nanoTime();
  private final Mac mac = SecretRotation.createMac(SECRET.getBytes(ISO_8859_1));

  byte[] createEventRequest(LoadProfile profile, int serial) {
    int eventNumber = profile.duplicatesOnly ? serial % 1000 : serial;
    return createSignedRequest(
        createBody(
            runId,
            eventNumber,
            profile.stuckKey
                ? "stuck"
                : Integer.toString(
                    profile.keyCount == 0 ? eventNumber : eventNumber % profile.keyCount),
            profile.bodyBytes));
  }

  /** Creates an event body deterministically from the arguments. */
  static String createBody(long runId, int serial, String key, int bodyBytes) {
    var random = new SplittableRandom(runId + serial);
    int offset = random.nextInt(PADDING_OFFSET_COUNT);
    return "{\"id\":\"evt_"
        + Long.toString(random.nextLong(1L << 62), 36)
        + serial
        + "\",\"serial\":"
        + serial
        + ",\"type\":\"payment_intent.succeeded\",\"created\":1900000000,\"data\":{\"object\":{\"id\":\"pi_"
        + key
        + "\",\"description\":\""
        + PADDING.substring(offset, offset + Math.max(0, bodyBytes - 170))
        + "\"}}}";
  }

  byte[] createSignedRequest(String body) {
    return createRequest(body, mac);
  }

  static byte[] createRequest(String body, Mac mac) {
    long epochSecond = System.currentTimeMillis() / 1000;
    String signature =
        HexFormat.of().formatHex(mac.doFinal((epochSecond + "." + body).getBytes(ISO_8859_1)));
    return ("POST /in/stripe HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nStripe-Signature: t="
            + epochSecond
            + ",v1="
            + signature
            + "\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + body)
        .getBytes(ISO_8859_1);
  }

  private static String generatePadding() {
    var random = new SplittableRandom(7);
    var padding = new StringBuilder();
    while (padding.length() < (1 << 20) + PADDING_OFFSET_COUNT) {
      padding.append(Long.toString(random.nextLong(1L << 40), 36)).append(' ');
    }
    return padding.toString();
  }
}
