package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32;
import tools.jackson.databind.json.JsonMapper;

/**
 * A fake of SNS and PayPal, which signs requests with a generated key and serves its certificate on
 * loopback.
 */
final class FakeCertificateProvider implements AutoCloseable {
  private static final char[] PASSWORD = "for-tests".toCharArray();

  final List<String> requestedPaths = new CopyOnWriteArrayList<>();
  final CountDownLatch slowResponseLatch = new CountDownLatch(1);
  final String baseUrl;
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final PrivateKey privateKey;

  /** The certificate is valid from 2029 to 2031. */
  FakeCertificateProvider(Path directory) throws Exception {
    Path keyStoreFile = directory.resolve("keys.p12");
    new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-alias",
            "k",
            "-keyalg",
            "RSA",
            "-keysize",
            "2048",
            "-dname",
            "CN=test",
            "-startdate",
            "2029/01/01",
            "-validity",
            "730",
            "-storepass",
            new String(PASSWORD),
            "-keystore",
            keyStoreFile.toString())
        .start()
        .waitFor();
    KeyStore keyStore = KeyStore.getInstance(keyStoreFile.toFile(), PASSWORD);
    privateKey = (PrivateKey) keyStore.getKey("k", PASSWORD);
    byte[] pem =
        ("-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(keyStore.getCertificate("k").getEncoded())
                + "\n-----END CERTIFICATE-----\n")
            .getBytes(UTF_8);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    baseUrl = "http://localhost:" + server.getAddress().getPort();
    server.setExecutor(executor);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          requestedPaths.add(path);
          try (exchange) {
            if (path.startsWith("/ok/slow")) {
              slowResponseLatch.await();
            }
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            byte[] body = path.equals("/ok/page") ? "<html>".getBytes(UTF_8) : pem;
            exchange.sendResponseHeaders(path.equals("/ok/moved") ? 302 : 200, body.length);
            exchange.getResponseBody().write(body);
          } catch (InterruptedException exception) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
  }

  String formatSnsSettings() {
    return """
    provider: aws-sns, topics: ['arn:aws:sns:*:1:orders'], certificate: {url: /SigningCertURL, allow: '%1$s/ok/.*'},
      handshakes: {when: {/Type: SubscriptionConfirmation}, visit: {url: /SubscribeURL, allow: '%1$s/ok/.*'}}\
    """
        .formatted(baseUrl);
  }

  String formatPayPalSettings() {
    return "provider: paypal, secret: WH1, certificate: {url: 'header:PayPal-Cert-Url', allow: '"
        + baseUrl
        + "/ok/.*'}";
  }

  /**
   * {@code overrides} alternates field names and values, which are added to the default
   * notification or replace its fields.
   */
  Request createSnsRequest(int signatureVersion, String certificatePath, String... overrides)
      throws GeneralSecurityException {
    var message =
        new TreeMap<>(
            Map.of(
                "Type",
                "Notification",
                "MessageId",
                UUID.randomUUID().toString(),
                "Message",
                "Zoë\n{\"a\":1}",
                "TopicArn",
                "arn:aws:sns:eu-west-1:1:orders",
                "Timestamp",
                "2030-01-01T00:00:00.000Z"));
    for (int i = 0; i < overrides.length; i += 2) {
      message.put(overrides[i], overrides[i + 1]);
    }
    var signedText = new StringBuilder();
    message.forEach(
        (name, value) -> signedText.append(name).append('\n').append(value).append('\n'));
    message.put(
        "Signature",
        signText(signatureVersion == 1 ? "SHA1withRSA" : "SHA256withRSA", signedText.toString()));
    message.put("SignatureVersion", Integer.toString(signatureVersion));
    message.put("SigningCertURL", baseUrl + certificatePath);
    return Request.post(
        Headers.of("Content-Type", "text/plain"), JsonMapper.shared().writeValueAsBytes(message));
  }

  Request createPayPalRequest(String webhookId, String body, Instant now)
      throws GeneralSecurityException {
    var crc = new CRC32();
    crc.update(body.getBytes(UTF_8));
    String id = UUID.randomUUID().toString();
    return IngestFixture.createPost(
        body,
        "PAYPAL-TRANSMISSION-ID",
        id,
        "PAYPAL-TRANSMISSION-TIME",
        now.toString(),
        "PAYPAL-CERT-URL",
        baseUrl + "/ok/cert",
        "PAYPAL-TRANSMISSION-SIG",
        signText("SHA256withRSA", id + "|" + now + "|" + webhookId + "|" + crc.getValue()));
  }

  private String signText(String algorithm, String text) throws GeneralSecurityException {
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(privateKey);
    signature.update(text.getBytes(UTF_8));
    return Base64.getEncoder().encodeToString(signature.sign());
  }

  @Override
  public void close() {
    executor.shutdownNow();
    server.stop(0);
  }
}
