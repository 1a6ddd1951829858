package dev.belay.shop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Runs the packaged shop as a process, with {@link CrashInjector} on its class path. */
final class ShopProcess {
  private static final String SECRET = "a,secret${with}punctuation";
  private static final Pattern READY_PATTERN =
      Pattern.compile("(?s)Tomcat started on port (\\d+).*Started Shop");
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Process process;
  private final Path logFile;
  private int port;

  ShopProcess(Path directory, String jdbcUrl) throws IOException {
    logFile = Files.createTempFile(directory, "shop", ".log");
    Path buildDirectory = Path.of("target").toAbsolutePath();
    String retrySchedule = String.join(",", Collections.nCopies(100, "500ms"));
    var processBuilder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xmx256m",
            "-Dloader.path=" + buildDirectory.resolve("test-classes"),
            "-cp",
            buildDirectory.resolve("shop.jar").toString(),
            "org.springframework.boot.loader.launch.PropertiesLauncher",
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--server.tomcat.basedir=" + logFile + ".tomcat");
    processBuilder
        .environment()
        .putAll(
            Map.of(
                "SPRING_DATASOURCE_URL", jdbcUrl,
                "PSP_SECRET", SECRET,
                "BELAY_DESTINATIONS_PAYMENTS_RETRY", retrySchedule,
                "BELAY_DESTINATIONS_RECEIPTS_RETRY", retrySchedule));
    process =
        processBuilder
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile())
            .start();
  }

  void awaitReady() throws IOException {
    await()
        .atMost(ofMinutes(3))
        .until(() -> !process.isAlive() || READY_PATTERN.matcher(readLog()).find());
    Matcher readyMatcher = READY_PATTERN.matcher(readLog());
    assertThat(readyMatcher.find()).as(readLog()).isTrue();
    port = Integer.parseInt(readyMatcher.group(1));
  }

  /** Posts {@code body} with a valid signature. Returns empty if the process does not respond. */
  Optional<HttpResponse<String>> postSigned(String body)
      throws GeneralSecurityException, InterruptedException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/in/psp"))
            .header("X-Signature", HexFormat.of().formatHex(mac.doFinal(body.getBytes(UTF_8))))
            .timeout(ofSeconds(30))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    try {
      return process.isAlive()
          ? Optional.of(CLIENT.send(request, HttpResponse.BodyHandlers.ofString()))
          : Optional.empty();
    } catch (IOException exception) {
      return Optional.empty();
    }
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  private String readLog() throws IOException {
    return Files.readString(logFile, ISO_8859_1);
  }
}
