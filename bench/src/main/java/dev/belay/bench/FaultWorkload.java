package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;

/** A GitHub source and its destinations, to which faults send their own events. */
final class FaultWorkload {
  private static final int SMALL_BODY_BYTES = 200;

  enum Encoding {
    IDENTITY,
    GZIP_THEN_SIGN,
    SIGN_THEN_GZIP
  }

  final String name;
  final int keyCount;
  final List<DeliveryAuditLog> auditLogs;

  private final FaultRunDeployment deployment;
  private final AtomicInteger nextSerial = new AtomicInteger();
  private final Map<Integer, Long> checksumsBySerial = new ConcurrentHashMap<>();
  private final Set<Integer> batchItemSerials = ConcurrentHashMap.newKeySet();

  /** Creates {@code destinationCount} destinations. Those with an even index are ordered. */
  FaultWorkload(FaultRunDeployment deployment, String name, int keyCount, int destinationCount) {
    this.deployment = deployment;
    this.name = name;
    this.keyCount = keyCount;
    this.auditLogs =
        IntStream.range(0, destinationCount)
            .mapToObj(index ->
                new DeliveryAuditLog(
                    index == 0 ? name : name + "-" + index,
                    index % 2 == 0,
                    keyCount,
                    this::formatProviderId,
                    this::verifyDelivery))
            .toList();
  }

  DeliveryAuditLog getFirstAuditLog() {
    return auditLogs.getFirst();
  }

  int getNextSerial() {
    return nextSerial.get();
  }

  void setResponder(DeliveryAuditLog.Responder responder) {
    auditLogs.forEach(auditLog -> auditLog.setResponder(responder));
  }

  /** Sends {@code eventCount} small events, in concurrent rounds of one event per key. */
  void sendEvents(int eventCount) throws InterruptedException, ExecutionException {
    for (int sentCount = 0; sentCount < eventCount; sentCount += keyCount) {
      sendConcurrently(
          Collections.nCopies(Math.min(keyCount, eventCount - sentCount), this::sendSmallEvent));
    }
  }

  static void sendConcurrently(List<Callable<String>> requests)
      throws InterruptedException, ExecutionException {
    try (ExecutorService executor = Executors.newFixedThreadPool(requests.size())) {
      for (Future<String> response : executor.invokeAll(requests)) {
        response.get();
      }
    }
  }

  /** Sends on the caller's thread, and returns Belay's id for the event. */
  String sendSmallEvent() throws IOException {
    return sendEvent(SMALL_BODY_BYTES, Encoding.IDENTITY);
  }

  /**
   * Sends an event whose body has {@code bodyBytes} bytes before compression, and returns Belay's
   * id.
   */
  String sendEvent(int bodyBytes, Encoding encoding) throws IOException {
    int serial = nextSerial.getAndIncrement();
    byte[] body = formatEventBody(serial, bodyBytes).getBytes(ISO_8859_1);
    byte[] encoded = encoding == Encoding.IDENTITY ? body : compress(body);
    byte[] signedBytes = encoding == Encoding.GZIP_THEN_SIGN ? encoded : body;
    // Belay stores and delivers the bytes that were signed.
    recordSent(serial, signedBytes);
    return sendSignedRequest(
        encoded,
        signedBytes,
        encoding,
        id -> auditLogs.forEach(auditLog -> auditLog.recordAcknowledgement(serial, id)));
  }

  void sendBatch(int itemCount, Encoding encoding) throws IOException {
    int firstSerial = nextSerial.getAndAdd(itemCount);
    var items = new ArrayList<String>();
    for (int serial = firstSerial; serial < firstSerial + itemCount; serial++) {
      items.add(formatEventBody(serial, SMALL_BODY_BYTES));
      batchItemSerials.add(serial);
      recordSent(serial, ("[" + items.getLast() + "]").getBytes(ISO_8859_1));
    }
    byte[] body = ("[" + String.join(",", items) + "]").getBytes(ISO_8859_1);
    byte[] encoded = encoding == Encoding.IDENTITY ? body : compress(body);
    // The response has only the first item's id.
    sendSignedRequest(
        encoded,
        encoding == Encoding.GZIP_THEN_SIGN ? encoded : body,
        encoding,
        _ ->
            IntStream.range(firstSerial, firstSerial + itemCount)
                .forEach(serial ->
                    auditLogs.forEach(auditLog -> auditLog.recordAcknowledgement(serial, ""))));
  }

  private void recordSent(int serial, byte[] expectedBody) {
    checksumsBySerial.put(serial, computeChecksum(expectedBody));
    auditLogs.forEach(auditLog -> auditLog.recordSend(serial));
  }

  private String sendSignedRequest(
      byte[] body, byte[] signedBytes, Encoding encoding, Consumer<String> onAcknowledged)
      throws IOException {
    var request = new ByteArrayOutputStream(body.length + 512);
    request.writeBytes(
        """
        POST /in/%s HTTP/1.1\r
        Host: 127.0.0.1\r
        Content-Type: application/json\r
        X-GitHub-Event: push\r
        X-Hub-Signature-256: sha256=%s\r
        %sContent-Length: %d\r
        \r
        """
            .formatted(
                name,
                HexFormat.of()
                    .formatHex(deployment.secretRotation.createSourceMac().doFinal(signedBytes)),
                encoding == Encoding.IDENTITY ? "" : "Content-Encoding: gzip\r\n",
                body.length)
            .getBytes(ISO_8859_1));
    request.writeBytes(body);
    try (RetryingSender sender = deployment.createSender()) {
      return sender.send(request::toByteArray, onAcknowledged);
    }
  }

  /**
   * Checks a delivery's body and signature. The provider's signature covers a whole batch, so it is
   * not checked on an item. The destination {@code orders} is paused during a secret rotation, so
   * it gets no grace period for the old secret.
   */
  private DeliveryAuditLog.Integrity verifyDelivery(int serial, FaultRunReceiver.Request request) {
    if (checksumsBySerial.getOrDefault(serial, -1L) != computeChecksum(request.body())) {
      return DeliveryAuditLog.Integrity.ALTERED;
    }
    return batchItemSerials.contains(serial)
            || deployment.secretRotation.verifyGithubDelivery(request, !equals(deployment.orders))
        ? DeliveryAuditLog.Integrity.INTACT
        : DeliveryAuditLog.Integrity.BAD_SIGNATURE;
  }

  private String formatProviderId(int serial) {
    return name + "-" + serial;
  }

  /** The padding repeats every 4 KB, so that gzip inflates it about a hundredfold. */
  private String formatEventBody(int serial, int bodyBytes) {
    String start =
        "{\"id\":\"%s\",\"serial\":%d,\"key\":\"k%d\",\"padding\":\""
            .formatted(formatProviderId(serial), serial, serial % keyCount);
    int paddingBytes = bodyBytes - start.length() - 2;
    var block = new byte[2_048];
    new SplittableRandom(serial).nextBytes(block);
    return start
        + HexFormat.of()
            .formatHex(block)
            .repeat(paddingBytes / 4_096 + 1)
            .substring(0, paddingBytes)
        + "\"}";
  }

  private static byte[] compress(byte[] body) throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(compressed)) {
      out.write(body);
    }
    return compressed.toByteArray();
  }

  private static long computeChecksum(byte[] body) {
    var checksum = new CRC32C();
    checksum.update(body);
    return checksum.getValue();
  }
}
