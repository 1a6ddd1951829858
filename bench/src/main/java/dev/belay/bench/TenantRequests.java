package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belay.harness.TestConfig;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Creates sending API requests in the format that the SDKs use. The tenant with index 7 has the uid
 * {@code t7}.
 */
final class TenantRequests {
  private static final long RUN_ID = System.nanoTime();

  private TenantRequests() {}

  static byte[] buildCreateTenantRequest(int tenantIndex) {
    return buildPostRequest(
        "", "{\"name\":\"t%d\",\"uid\":\"t%d\"}".formatted(tenantIndex, tenantIndex));
  }

  static byte[] buildCreateEndpointRequest(int tenantIndex, int port, String path) {
    return buildPostRequest(
        "/t" + tenantIndex + "/endpoint", "{\"url\":\"http://127.0.0.1:" + port + path + "\"}");
  }

  static byte[] buildCreateMessageRequest(int tenantIndex, int serial, int bodyBytes) {
    return buildCreateMessageRequest(TestConfig.ADMIN_TOKEN, tenantIndex, serial, bodyBytes);
  }

  static byte[] buildCreateMessageRequest(
      String token, int tenantIndex, int serial, int bodyBytes) {
    return buildPostRequest(
        token,
        "/t" + tenantIndex + "/msg?with_content=false",
        "{\"eventType\":\"payment_intent.succeeded\",\"payload\":"
            + StripeRequests.createBody(RUN_ID, serial, Integer.toString(serial), bodyBytes)
            + "}");
  }

  static byte[] buildPostRequest(String path, String body) {
    return buildPostRequest(TestConfig.ADMIN_TOKEN, path, body);
  }

  private static byte[] buildPostRequest(String token, String path, String body) {
    var random = ThreadLocalRandom.current();
    return ("POST /api/v1/app"
            + path
            + " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer "
            + token
            + "\r\nContent-Type: application/json\r\nidempotency-key: auto_"
            + new UUID(random.nextLong(), random.nextLong())
            + "\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + body)
        .getBytes(ISO_8859_1);
  }
}
