package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;

import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Tracks a fault run's secrets by version: which version the senders sign with, and which versions
 * the receiver accepts.
 */
final class SecretRotation {
  /** How long an attempt that was signed before a reload may take to reach the receiver. */
  private static final Duration IN_FLIGHT_GRACE_PERIOD = ofSeconds(10);

  private static final Pattern STRIPE_TIMESTAMP = Pattern.compile("t=(\\d+).*");

  private volatile int currentVersion;
  private volatile int minListedVersion;
  private volatile long rotatedAtNanos = System.nanoTime();

  static String getSourceSecret(int version) {
    return StripeRequests.SECRET + (version == 0 ? "" : version);
  }

  static String getDestinationSecret(int version) {
    return "whsec_" + Base64.getEncoder().encodeToString(getDestinationKey(version));
  }

  static Mac createMac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac;
    } catch (GeneralSecurityException exception) {
      throw new IllegalStateException(exception);
    }
  }

  int getCurrentVersion() {
    return currentVersion;
  }

  Mac createSourceMac() {
    return createMac(getSourceSecret(currentVersion).getBytes(ISO_8859_1));
  }

  /**
   * Makes senders sign with the next version. Every node's configuration must already list that
   * version.
   */
  void beginRotation() {
    currentVersion = minListedVersion + 1;
  }

  /** Records that no node's configuration lists the previous version any more. */
  void endRotation() {
    rotatedAtNanos = System.nanoTime();
    minListedVersion = currentVersion;
  }

  /** Verifies the Stripe signature and the Standard Webhooks signature of a delivery. */
  boolean verifyStripeDelivery(FaultRunReceiver.Request request) {
    String stripeSignature = request.getHeader("stripe-signature");
    String stripePrefix = STRIPE_TIMESTAMP.matcher(stripeSignature).replaceFirst("$1.");
    String standardPrefix =
        request.getHeader("webhook-id") + "." + request.getHeader("webhook-timestamp") + ".";
    return listAcceptedVersions(true)
            .anyMatch(version ->
                stripeSignature.contains(
                    "v1=" + computeSourceSignature(version, stripePrefix, request.body())))
        && listAcceptedVersions(true)
            .anyMatch(version -> {
              byte[] digest =
                  computeHmac(getDestinationKey(version), standardPrefix, request.body());
              return request
                  .getHeader("webhook-signature")
                  .contains("v1," + Base64.getEncoder().encodeToString(digest));
            });
  }

  /**
   * Verifies a delivery's GitHub signature. If {@code maybeInFlight}, the attempt may have started
   * before the last rotation ended, so the previous secret is accepted during the grace period.
   */
  boolean verifyGithubDelivery(FaultRunReceiver.Request request, boolean maybeInFlight) {
    return listAcceptedVersions(maybeInFlight)
        .anyMatch(version ->
            request
                .getHeader("x-hub-signature-256")
                .equals("sha256=" + computeSourceSignature(version, "", request.body())));
  }

  /** The next version is included, because nodes list it before senders use it. */
  private IntStream listAcceptedVersions(boolean maybeInFlight) {
    boolean recentlyRotated =
        maybeInFlight && System.nanoTime() - rotatedAtNanos < IN_FLIGHT_GRACE_PERIOD.toNanos();
    int current = currentVersion;
    return IntStream.of(
        current, current + 1, minListedVersion, recentlyRotated ? minListedVersion - 1 : current);
  }

  private static byte[] getDestinationKey(int version) {
    return ("only-for-tests-destination-key-" + version).getBytes(ISO_8859_1);
  }

  private static String computeSourceSignature(int version, String prefix, byte[] body) {
    return HexFormat.of()
        .formatHex(computeHmac(getSourceSecret(version).getBytes(ISO_8859_1), prefix, body));
  }

  private static byte[] computeHmac(byte[] key, String prefix, byte[] body) {
    Mac mac = createMac(key);
    mac.update(prefix.getBytes(ISO_8859_1));
    return mac.doFinal(body);
  }
}
