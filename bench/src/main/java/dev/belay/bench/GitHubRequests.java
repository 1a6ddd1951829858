package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;

/** Creates requests with GitHub's signature and delivery headers. Not thread-safe. */
final class GitHubRequests {
  static final String SECRET = "github-load-secret";

  private final long runId = System.nanoTime();
  private final Mac mac = SecretRotation.createMac(SECRET.getBytes(ISO_8859_1));

  byte[] createRequest(LoadProfile profile, int serial) {
    String body =
        StripeRequests.createBody(runId, serial, Integer.toString(serial), profile.bodyBytes);
    return ("POST /in/github HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nX-GitHub-Event: push\r\nX-GitHub-Delivery: "
            + new UUID(runId, serial)
            + "\r\nX-Hub-Signature-256: sha256="
            + HexFormat.of().formatHex(mac.doFinal(body.getBytes(ISO_8859_1)))
            + "\r\nContent-Length: "
            + body.length()
            + "\r\n\r\n"
            + body)
        .getBytes(ISO_8859_1);
  }
}
