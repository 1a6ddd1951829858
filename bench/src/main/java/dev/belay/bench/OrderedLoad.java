package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The Stripe events that 64 senders send to one ordered destination throughout a fault run. */
final class OrderedLoad {
  /** The count of events on the key whose attempts always fail. */
  static final int STUCK_EVENT_COUNT = 100;

  static final int SENDER_COUNT = 64;

  private static final int KEY_COUNT = 1_024;
  private static final long RUN_ID = 42;

  /**
   * Between faults, senders wait while more than this many events are undelivered, so that a fault
   * acts on recent events.
   */
  private static final int MAX_BACKLOG = 8_000;

  /**
   * While the senders are throttled, {@code throttleLimit - sentCount} decays exponentially with
   * this time constant.
   */
  private static final Duration THROTTLE_TIME_CONSTANT = ofSeconds(3);

  private final FaultRunDeployment deployment;
  private final int eventCount;
  private final AtomicInteger sentCount = new AtomicInteger();
  private volatile int throttleLimit = -1;

  OrderedLoad(FaultRunDeployment deployment, int eventCount) {
    this.deployment = deployment;
    this.eventCount = eventCount;
  }

  /**
   * Creates an audit log whose receiver fails one attempt in 100, and closes the connection on one
   * in 1,000.
   */
  static DeliveryAuditLog createAuditLog(SecretRotation secrets) {
    var auditLog =
        new DeliveryAuditLog(
            NodeConfiguration.APP_DESTINATION,
            true,
            KEY_COUNT,
            serial -> formatBody(serial).split("\"", 5)[3],
            (serial, request) -> {
              if (!Arrays.equals(request.body(), formatBody(serial).getBytes(ISO_8859_1))) {
                return DeliveryAuditLog.Integrity.ALTERED;
              }
              return secrets.verifyStripeDelivery(request)
                  ? DeliveryAuditLog.Integrity.INTACT
                  : DeliveryAuditLog.Integrity.BAD_SIGNATURE;
            });
    auditLog.setResponder(request -> {
      int sample = ThreadLocalRandom.current().nextInt(1_000);
      if (sample == 0) {
        throw new IOException("closing the connection without a response");
      }
      return sample <= 10 || request.getHeader("belay-key").equals("pi_stuck") ? 500 : 200;
    });
    return auditLog;
  }

  void sendStuckEvents() throws IOException {
    try (RetryingSender sender = deployment.createSender()) {
      for (int index = 0; index < STUCK_EVENT_COUNT; index++) {
        String body = StripeRequests.createBody(-1_000, index, "stuck", 200);
        sender.send(
            () -> StripeRequests.createRequest(body, deployment.secretRotation.createSourceMac()),
            _ -> {});
      }
    }
  }

  /**
   * Sends one sender's events, and after one event in ten resends a recent event as a duplicate.
   * All events of a key come from one sender, which waits for each acknowledgement before it sends
   * the next event.
   */
  void runSender(int senderIndex) throws IOException, InterruptedException {
    try (RetryingSender sender = deployment.createSender()) {
      for (int serial = senderIndex; serial < eventCount; serial += SENDER_COUNT) {
        awaitThrottleAndCountEvent();
        sendEvent(sender, serial);
        if (ThreadLocalRandom.current().nextInt(10) == 0) {
          sendEvent(
              sender,
              Math.max(
                  senderIndex, serial - SENDER_COUNT * ThreadLocalRandom.current().nextInt(100)));
        }
      }
    }
  }

  /**
   * Slows the senders as they approach {@code limit} events, so that load lasts through a fault.
   */
  void setThrottleLimit(int limit) {
    throttleLimit = limit;
  }

  void removeThrottle() {
    throttleLimit = -1;
  }

  int getSentCount() {
    return sentCount.get();
  }

  private void awaitThrottleAndCountEvent() throws InterruptedException {
    while (throttleLimit < 0 && deployment.appAuditLog.countUndelivered() > MAX_BACKLOG) {
      Thread.sleep(100);
    }
    long startedAtNanos = System.nanoTime();
    for (int limit = throttleLimit; limit >= 0; limit = throttleLimit) {
      long delayNanos =
          SENDER_COUNT * THROTTLE_TIME_CONSTANT.toNanos() / Math.max(1, limit - sentCount.get());
      long remainingNanos =
          startedAtNanos
              + (long) (delayNanos * (0.5 + ThreadLocalRandom.current().nextDouble()))
              - System.nanoTime();
      if (remainingNanos <= 0) {
        break;
      }
      Thread.sleep(Duration.ofNanos(Math.min(remainingNanos, ofMillis(100).toNanos())));
    }
    sentCount.incrementAndGet();
  }

  private void sendEvent(RetryingSender sender, int serial) throws IOException {
    String body = formatBody(serial);
    deployment.appAuditLog.recordSend(serial);
    sender.send(
        () -> StripeRequests.createRequest(body, deployment.secretRotation.createSourceMac()),
        id -> deployment.appAuditLog.recordAcknowledgement(serial, id));
  }

  private static String formatBody(int serial) {
    return StripeRequests.createBody(RUN_ID, serial, Integer.toString(serial % KEY_COUNT), 1_024);
  }
}
