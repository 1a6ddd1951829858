package dev.belay.endtoend;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.TestConfig;
import dev.belay.testing.DatabaseKind;
import dev.belay.testing.TestPostgres;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests that requests within the documented limits fit in the default heap. */
class IngestionHeapIT extends ProcessTestBase {
  private static final int MB = 1 << 20;
  private static final String SECRET = "only-for-tests";

  private final HttpClient httpClient =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private void startServerWithDatabase(DatabaseKind databaseKind) throws IOException {
    Files.writeString(workingDirectory.resolve("schema.json"), "{\"items\":{\"type\":\"object\"}}");
    TestConfig.writeConfig(
        workingDirectory,
        """
        listen: 127.0.0.1:0
        admin: {listen: '127.0.0.1:0', token: %1$s}
        master-key: %5$s
        %3$s
        sources:
          validated: {provider: none, schema: schema.json, to: shop}
          github: {provider: github, secret: %2$s, to: shop}
          second: {provider: github, secret: %2$s, to: shop}
          batches: {provider: none, batch: /}
        destinations:
          shop: {url: '%4$s'}
        """
            .formatted(
                TestConfig.ADMIN_TOKEN,
                SECRET,
                databaseKind == DatabaseKind.SQLITE
                    ? ""
                    : "database: '" + TestPostgres.formatUrl(TestPostgres.createDatabase()) + "'",
                receiver.getUrl(),
                "A".repeat(43) + "="));
    startServer();
  }

  private CompletableFuture<Integer> post(String source, byte[] body, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create(client.url() + "/in/" + source))
            .headers(headers)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    return httpClient
        .sendAsync(request.build(), HttpResponse.BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }

  private void postUntilAccepted(String source, byte[] body, String... headers) {
    createConditionFactory().until(() -> post(source, body, headers).join() == 200);
  }

  private static String signAsGitHub(byte[] body) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
    return "sha256=" + HexFormat.of().formatHex(mac.doFinal(body));
  }

  private static byte[] compress(byte[] body) throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(compressed)) {
      out.write(body);
    }
    return compressed.toByteArray();
  }

  @ParameterizedTest
  @EnumSource
  void largestBodiesAreStoredAndDelivered(DatabaseKind databaseKind) throws Exception {
    startServerWithDatabase(databaseKind);
    byte[] emptyObjects = ("[" + "{},".repeat(3_300_000) + "{}]").getBytes(UTF_8);
    byte[] form =
        ("payload=%7B%22a%22%3A%22" + "x".repeat(25 * MB - 100) + "%22%7D").getBytes(UTF_8);
    byte[] batch = ("[" + "{},".repeat(9_999) + "{}]").getBytes(UTF_8);

    postUntilAccepted("validated", emptyObjects, "Content-Type", "application/json");
    postUntilAccepted("github", form, "X-Hub-Signature-256", signAsGitHub(form));
    postUntilAccepted("batches", batch, "X-Padding", "x".repeat(2_000));

    createConditionFactory()
        .untilAsserted(() ->
            assertThat(receiver.getAcceptedRequests())
                .map(request -> request.body().length)
                .contains(emptyObjects.length, form.length));
  }

  @ParameterizedTest
  @EnumSource
  void burstOfLargeAndCompressedBodiesDoesNotExhaustHeap(DatabaseKind databaseKind)
      throws Exception {
    startServerWithDatabase(databaseKind);
    byte[] body = ("{\"a\":\"" + "x".repeat(24 * MB) + "\"}").getBytes(UTF_8);
    byte[] compressed = compress(body);
    String[] headers = {"Content-Encoding", "gzip", "X-Hub-Signature-256", signAsGitHub(body)};

    var responses = new ArrayList<CompletableFuture<Integer>>();
    for (int i = 0; i < 4; i++) {
      responses.add(post("github", compressed, headers));
      responses.add(post("second", body, "X-Hub-Signature-256", headers[3]));
    }

    assertThat(responses).map(CompletableFuture::join).isSubsetOf(200, 503);
    createConditionFactory()
        .untilAsserted(() -> assertThat(receiver.getAcceptedRequests()).isNotEmpty());
    assertThat(receiver.getAcceptedRequests().getFirst().body().length).isEqualTo(body.length);
    assertThat(server.readOutput()).doesNotContain("OutOfMemoryError");
  }
}
