package dev.belay.harness;

import dev.belay.http.internal.tls.TlsFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.stream.Stream;

/**
 * Generates self-signed certificates for the host hooks.test, as fullchain.pem and privkey.pem, the
 * file names that certbot uses.
 */
public final class TestCertificates {
  private static final String PASSWORD = "test-only";

  private TestCertificates() {}

  /**
   * Writes a new certificate and its key under {@code parentDirectory}. {@code algorithm} is RSA,
   * EC or Ed25519.
   */
  public static TlsFiles createSelfSigned(Path parentDirectory, String algorithm)
      throws IOException, GeneralSecurityException {
    return createSelfSigned(parentDirectory, algorithm, "dns:hooks.test");
  }

  /** {@code subjectName} is in keytool's form, such as {@code ip:127.0.0.1}. */
  public static TlsFiles createSelfSigned(
      Path parentDirectory, String algorithm, String subjectName)
      throws IOException, GeneralSecurityException {
    Path directory = Files.createTempDirectory(parentDirectory, "tls");
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    String arguments =
        "-genkeypair -keystore store -alias own -dname CN=hooks.test -ext san=%s -keyalg %s -storepass %s"
            .formatted(subjectName, algorithm, PASSWORD);
    new ProcessBuilder(
            Stream.concat(Stream.of(keytool.toString()), Stream.of(arguments.split(" "))).toList())
        .directory(directory.toFile())
        .start()
        .onExit()
        .join();
    var keyStore =
        KeyStore.getInstance(directory.resolve("store").toFile(), PASSWORD.toCharArray());
    return new TlsFiles(
        Files.writeString(
            directory.resolve("fullchain.pem"),
            formatPem("CERTIFICATE", keyStore.getCertificate("own").getEncoded())),
        Files.writeString(
            directory.resolve("privkey.pem"),
            formatPem("PRIVATE KEY", keyStore.getKey("own", PASSWORD.toCharArray()).getEncoded())));
  }

  public static String formatPem(String label, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), label);
  }
}
