package dev.belay.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.Message;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Creates requests that are signed as the {@code hmac} preset expects. */
final class HmacRequestFactory {
  static final String SECRET = "carrier-secret";

  private HmacRequestFactory() {}

  static String formatEventBody(String id, String parcel) {
    return "{\"id\":\"%s\",\"parcel\":\"%s\"}".formatted(id, parcel);
  }

  static String parseIdFromBody(Message message) {
    return message.text().split("\"", -1)[3];
  }

  static Map<String, String> createSignedHeaders(byte[] body) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
      return new HashMap<>(
          Map.of(
              "content-type", "application/json",
              "content-length", Integer.toString(body.length),
              "x-signature", HexFormat.of().formatHex(mac.doFinal(body))));
    } catch (GeneralSecurityException exception) {
      throw new AssertionError(exception);
    }
  }

  static FakeHostRequest<Optional<String>> createRequest(String body) {
    return FakeHostRequest.createPost(
        "/in/carrier", createSignedHeaders(body.getBytes(UTF_8)), body);
  }
}
