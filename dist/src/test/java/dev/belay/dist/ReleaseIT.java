package dev.belay.dist;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.BelayProcess;
import dev.belay.harness.CommandResult;
import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestCertificates;
import dev.belay.harness.TestConfig;
import dev.belay.http.internal.tls.TlsFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the release archive: unpacked outside the checkout, read-only, and started through symbolic
 * links.
 */
class ReleaseIT {
  private static final String RELEASE_NAME = System.getProperty("release");

  @TempDir static Path installDirectory;
  private static Path releaseDirectory;
  private static Path launcherSymlink;

  @TempDir Path workingDirectory;

  @BeforeAll
  static void unpackArchive() throws IOException {
    Path parentDirectory = Files.createDirectory(installDirectory.resolve("with a space"));
    releaseDirectory = parentDirectory.resolve(RELEASE_NAME);
    String archive = Path.of("target", RELEASE_NAME + ".tar.gz").toAbsolutePath().toString();
    new BelayProcess(parentDirectory, Map.of(), List.of("tar", "-xzf", archive))
        .awaitExit()
        .assertSuccess();
    new BelayProcess(parentDirectory, Map.of(), List.of("chmod", "-R", "a-w", RELEASE_NAME))
        .awaitExit()
        .assertSuccess();
    Path relativeSymlink =
        Files.createSymbolicLink(
            parentDirectory.resolve("relative"), Path.of(RELEASE_NAME, "bin", "belay"));
    launcherSymlink = Files.createSymbolicLink(installDirectory.resolve("belay"), relativeSymlink);
  }

  private BelayProcess startCommand(Map<String, String> extraEnv, String... args) {
    var env = new HashMap<>(TestConfig.ENV);
    env.put("XDG_CACHE_HOME", installDirectory.resolve("cache").toString());
    env.putAll(extraEnv);
    return new BelayProcess(
        workingDirectory,
        env,
        Stream.concat(Stream.of(launcherSymlink.toString()), Stream.of(args)).toList());
  }

  private CommandResult runCommand(String... args) {
    return startCommand(Map.of(), args).awaitExit();
  }

  @Test
  void serverDeliversEventAndStopsOnSigterm() throws IOException {
    List<Path> initialFiles = listReleaseFiles();
    try (var receiver = new RecordingHttpServer()) {
      TestConfig.writeConfig(workingDirectory, TestConfig.createYaml(receiver));
      try (BelayProcess server = startCommand(Map.of(), "serve")) {
        GatewayClient client = server.awaitReady();
        String id = client.ingestEvent("evt_1");
        createConditionFactory().until(() -> receiver.getAcceptedBelayIds().contains(id));
        assertThat(runCommand("events", "--url", client.adminUrl()).assertSuccess()).contains(id);
        server.terminate();
        assertThat(server.awaitExit().exitCode()).isZero();
      }
    }
    assertThat(listReleaseFiles()).isEqualTo(initialFiles);
  }

  @Test
  void commandsConnectToBothListenersOverTls() throws Exception {
    TlsFiles tlsFiles = TestCertificates.createSelfSigned(workingDirectory, "EC");
    String tlsYaml =
        "tls: {certificate: '%s', key: '%s'}\n".formatted(tlsFiles.certificate(), tlsFiles.key());
    try (var receiver = new RecordingHttpServer()) {
      // A command reads the certificate only if it also reads the address from the configuration,
      // so the ports must be fixed.
      String yaml =
          tlsYaml + TestConfig.createYaml(receiver).replace("admin:\n", "admin:\n  " + tlsYaml);
      try (var ingressSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          var adminSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        TestConfig.writeConfig(
            workingDirectory,
            yaml.replaceFirst(":0\n", ":" + ingressSocket.getLocalPort() + "\n")
                .replaceFirst(":0\n", ":" + adminSocket.getLocalPort() + "\n"));
      }
      try (BelayProcess server = startCommand(Map.of(), "serve")) {
        GatewayClient client = server.awaitReady();
        assertThat(List.of(client.url(), client.adminUrl()))
            .allMatch(url -> url.startsWith("https:"));
        String id =
            runCommand("send", "stripe", "--json")
                .assertSuccessAndParseJson()
                .path("id")
                .asString();
        createConditionFactory().until(() -> receiver.getAcceptedBelayIds().contains(id));
        assertThat(runCommand("events").assertSuccess()).contains(id);
      }
    }
  }

  @Test
  void launcherRunsWithUnwritableCacheAndCustomHeapOptions() {
    var env = Map.of("BELAY_CACHE", "/dev/null/cache", "BELAY_JAVA_OPTS", "-Xmx48m -XX:+UseG1GC");
    assertThat(startCommand(env, "--version").awaitExit().assertSuccess())
        .isEqualTo(RELEASE_NAME.replaceFirst("-", " ") + "\n");
  }

  @Test
  void missingJavaIsReported() {
    assertThat(
            startCommand(Map.of("JAVA_HOME", workingDirectory.toString()), "check")
                .awaitExit()
                .assertFailure(1))
        .contains("there is no java in " + workingDirectory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"compose/config", "kubernetes", "systemd"})
  void deploymentConfigurationsAreValid(String deployment) {
    var env =
        Map.of(
            "BELAY_ADMIN_TOKEN", TestConfig.ADMIN_TOKEN,
            "BELAY_MASTER_KEY", Base64.getEncoder().encodeToString(new byte[32]),
            "POSTGRES_PASSWORD", "only-for-tests",
            "DATABASE_URL", "postgres://belay@127.0.0.1/belay",
            "TEST_SECRET", "only-for-tests");
    Path file = Path.of("../deploy", deployment, "belay.yaml").toAbsolutePath();
    assertThat(startCommand(env, "check", "--config", file.toString()).awaitExit().assertSuccess())
        .contains("is valid");
  }

  @Test
  void jarContainsLicenseNoticesOfEveryBundledLibrary() throws IOException {
    String thirdPartyList = Files.readString(releaseDirectory.resolve("THIRD-PARTY.txt"));
    var checkedNotices = new ArrayList<String>();
    try (var releaseJar = new ZipFile(releaseDirectory.resolve("lib/belay.jar").toFile())) {
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        // In a Maven repository, a jar's directory is ARTIFACT/VERSION.
        Path versionDirectory = Path.of(entry).resolveSibling("");
        String coordinates =
            ":%s:%s "
                .formatted(
                    versionDirectory.resolveSibling("").getFileName(),
                    versionDirectory.getFileName());
        if (thirdPartyList.contains(coordinates)) {
          checkedNotices.addAll(assertNoticesIncluded(entry, releaseJar));
        }
      }
    }
    assertThat(checkedNotices).contains("META-INF/LICENSE", "META-INF/NOTICE");
  }

  private static List<String> assertNoticesIncluded(String jar, ZipFile releaseJar)
      throws IOException {
    try (var library = new ZipFile(jar)) {
      List<String> notices =
          library.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.matches("(?i).*(licen[sc]e|notice)[^/]*(?<!\\.class)"))
              .toList();
      for (String notice : notices) {
        assertThat(readEntryText(releaseJar, notice).contains(readEntryText(library, notice)))
            .as("%s of %s", notice, jar)
            .isTrue();
      }
      return notices;
    }
  }

  private static String readEntryText(ZipFile zip, String name) throws IOException {
    ZipEntry entry = zip.getEntry(name);
    return entry == null ? "" : new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1);
  }

  private static List<Path> listReleaseFiles() throws IOException {
    try (Stream<Path> files = Files.walk(releaseDirectory)) {
      return files.sorted().toList();
    }
  }
}
