package dev.belay.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.config.yaml.SecretPathDetector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileReferencesTest {
  @TempDir Path directory;

  @Test
  void fileContentIsTrimmedAndNotExpandedAgain() throws IOException {
    Files.writeString(directory.resolve("my token"), "\uFEFF a$1-${NOT_SET}\r\n");
    Path address = Files.writeString(directory.resolve("address"), "10.0.0.1\n");

    EngineConfig config =
        readConfig(
            """
            trusted-proxies: [${file:%s}, "${file:address}/32"]
            sources:
              in:
                provider: meta
                secret: abc
                verify-token: <${file:my token}>$${file:literal}
            """
                .formatted(address));

    assertThat(config.trustedProxies()).containsExactly("10.0.0.1", "10.0.0.1/32");
    assertThat(config.sources().get("in").verifyToken().reveal())
        .isEqualTo("<a$1-${NOT_SET}>${file:literal}");
  }

  @ParameterizedTest
  @CsvSource({
    "missing, does not exist",
    "blank, is empty",
    "binary, is not UTF-8",
    "large, is over the limit of 1 MB",
    "., is not a regular file"
  })
  void errorForUnusableFileIncludesPathAndCause(String name, String cause) throws IOException {
    Files.writeString(directory.resolve("blank"), " \n");
    Files.write(directory.resolve("binary"), new byte[] {(byte) 0xff});
    Files.write(directory.resolve("large"), new byte[(1 << 20) + 1]);

    assertThatThrownBy(
            () -> readConfig("sources: {in: {provider: stripe, secret: ${file:" + name + "}}}"))
        .hasMessageContaining(
            "sources.in.secret needs the file %s, which %s",
            directory.resolve(name).normalize(), cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/run/secrets/stripe",
        "/run/secrets/shopify",
        "/run/secrets/STRIPE2",
        "/etc/belay/stripe.key",
        "/secret",
        "/MyShop/Keys/StripeLive2",
        "/keys/payments/prod1",
        "/nix/store/x-y_z",
        "/nix/store/abc123def456/key",
        "/run/secrets/stripe#1",
        "/opt/app (1)/key",
        "file:/run/secrets/x",
        "FILE:///x",
        "file:key.txt",
        "{file:/x}",
        "C:\\secrets\\stripe.txt",
        "~/stripe",
        "./secrets/stripe"
      })
  void pathIsRejectedAsSecret(String path) {
    for (String value : List.of("'" + path + "'", "${SECRET}", "[abc, ${SECRET}]")) {
      assertThatThrownBy(() ->
              ConfigReader.read(
                  "sources: {in: {provider: stripe, secret: " + value + "}}",
                  directory.resolve("belay.yaml"),
                  Map.of("SECRET", path)))
          .hasMessageContainingAll(
              "sources.in.secret looks like the path of a file", "${file:PATH}")
          .hasMessageNotContaining(path);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "master-key: %s",
        "sources: {in: {provider: meta, secret: abc, verify-token: %s}}",
        "destinations: {shop: {url: 'http://localhost', secret: %s}}",
        "destinations: {shop: {url: 'http://localhost', headers: {X-Api-Key: %s}}}",
        "alerts: {channels: {ops: {url: 'http://localhost', secret: %s}}}"
      })
  void everySecretSettingRejectsFilePath(String yaml) {
    assertThatThrownBy(() -> readConfig(yaml.formatted("/run/secrets/shopify")))
        .hasMessageContaining("looks like the path of a file");
  }

  @Test
  void base64ThatStartsWithSlashIsNotPath() {
    var random = new Random(1);
    for (int index = 0; index < 20_000; index++) {
      byte[] key = new byte[16 + index % 33];
      random.nextBytes(key);
      String secret = "/" + Base64.getEncoder().encodeToString(key).substring(1);
      assertThat(SecretPathDetector.isLikelyPath(secret)).as(secret).isFalse();
    }
  }

  @Test
  void secretThatLooksLikePathCanBeReadFromFile() throws IOException {
    Files.writeString(directory.resolve("token"), "/really/the/token");

    String yaml = "sources: {in: {provider: meta, secret: abc, verify-token: ${file:token}}}";
    assertThat(readConfig(yaml).sources().get("in").verifyToken().reveal())
        .isEqualTo("/really/the/token");
  }

  private EngineConfig readConfig(String yaml) {
    return ConfigReader.read(yaml, directory.resolve("belay.yaml"), Map.of());
  }
}
