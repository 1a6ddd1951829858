package dev.belay.cli;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.cli.client.CertificatePinner;
import dev.belay.cli.client.ListenerClient;
import dev.belay.cli.client.VerbatimRequest;
import dev.belay.harness.TestCertificates;
import dev.belay.http.internal.VertxNetwork;
import dev.belay.http.internal.tls.ReloadingTlsHandler;
import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.model.Headers;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests certificate pinning and certificate reload against a TLS listener. */
class ListenerTlsTest {
  @TempDir Path directory;
  private final VertxNetwork network = VertxNetwork.start();
  private final byte[] content = new byte[1 << 20];
  private TlsFiles serverTls;
  private int port;

  @BeforeEach
  void startTlsServer() throws Exception {
    serverTls = TestCertificates.createSelfSigned(directory, "EC");
    new Random(1).nextBytes(content);
    String file = Files.write(directory.resolve("content"), content).toString();
    port =
        network
            .getVertx()
            .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
            .connectionHandler(ReloadingTlsHandler.of(network.getVertx(), serverTls))
            .requestHandler(request ->
                request.response().putHeader("X-Tls", "" + request.isSSL()).sendFile(file))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  @AfterEach
  void closeNetwork() {
    network.close();
  }

  private byte[] fetchContent(TlsFiles pinnedTls) throws IOException {
    var connection =
        (HttpsURLConnection)
            URI.create("https://127.0.0.1:" + port).toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(60_000);
    CertificatePinner.pinCertificate(connection, pinnedTls);
    try (InputStream in = connection.getInputStream()) {
      assertThat(connection.getHeaderField("X-Tls")).isEqualTo("true");
      return in.readAllBytes();
    }
  }

  @Test
  void onlyConfiguredCertificateIsTrusted() throws Exception {
    assertThat(fetchContent(serverTls)).isEqualTo(content);
    TlsFiles otherTls = TestCertificates.createSelfSigned(directory, "EC");
    assertThatThrownBy(() -> fetchContent(otherTls)).isInstanceOf(SSLException.class);
    assertThatThrownBy(() -> fetchContent(null)).isInstanceOf(SSLException.class);
  }

  @Test
  void verbatimRequestTrustsOnlyConfiguredCertificate() throws Exception {
    Files.writeString(directory.resolve("content"), "short");
    var request = new VerbatimRequest("PATCH", "/", Headers.NONE, new byte[1]);
    String url = "https://127.0.0.1:" + port;
    assertThat(request.sendTo(new ListenerClient(url, serverTls, null)).readBytes())
        .asString()
        .isEqualTo("short");
    for (TlsFiles tls : Arrays.asList(TestCertificates.createSelfSigned(directory, "EC"), null)) {
      assertThatThrownBy(() -> request.sendTo(new ListenerClient(url, tls, null)))
          .hasMessageStartingWith("TLS to");
    }
  }

  @Test
  void renewedCertificateIsServedAfterBothFilesAreReplaced() throws Exception {
    TlsFiles renewedTls = TestCertificates.createSelfSigned(directory, "RSA");
    Files.copy(renewedTls.key(), serverTls.key(), REPLACE_EXISTING);
    assertThat(fetchContent(serverTls)).isEqualTo(content);
    Files.copy(renewedTls.certificate(), serverTls.certificate(), REPLACE_EXISTING);
    createConditionFactory()
        .ignoreExceptionsInstanceOf(SSLException.class)
        .until(() -> Arrays.equals(fetchContent(renewedTls), content));
  }
}
