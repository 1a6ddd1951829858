package dev.belay.cli.client;

import dev.belay.http.internal.tls.TlsFiles;
import dev.belay.model.Headers;
import dev.belay.server.config.ListenAddress;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP client for the public or the admin listener. It uses {@code HttpURLConnection}, which
 * starts much faster than {@code HttpClient}.
 *
 * @param pinnedTls the TLS files whose certificate is the only one trusted, or null for Java's
 *     default verification
 * @param connector null for a direct connection
 */
public record ListenerClient(
    String baseUrl, @Nullable TlsFiles pinnedTls, @Nullable PersistentConnector connector) {
  static final int CONNECT_TIMEOUT_MILLIS = 5_000;
  private static final int READ_TIMEOUT_MILLIS = (int) Duration.ofMinutes(15).toMillis();

  /**
   * Returns a client for {@code text}, the value of {@code --url}. The scheme and a trailing slash
   * are optional.
   */
  public static ListenerClient fromUrlOption(String text) {
    String url = (text.contains("://") ? text : "http://" + text).strip().replaceFirst("/+$", "");
    try {
      var uri = new URI(url).parseServerAuthority();
      if (url.matches("(?i)https?://[^@?#]+") && uri.getHost() != null && uri.getPort() <= 65_535) {
        return new ListenerClient(url, null, null);
      }
      throw new URISyntaxException(url, "not a plain HTTP address");
    } catch (URISyntaxException exception) {
      throw CommandException.ofUsageError(
          "--url must be a plain address, such as http://127.0.0.1:8081.");
    }
  }

  /**
   * Returns a client for the address in the setting {@code configKey}. A wildcard address is
   * replaced with loopback.
   */
  public static ListenerClient fromConfig(
      String configKey, ListenAddress address, @Nullable TlsFiles tls) {
    if (address.port() == 0) {
      throw CommandException.ofUsageError(
          configKey
              + " has port 0, so the server chooses its port at startup. Pass --url with the address that it printed.");
    }
    String host =
        switch (address.host()) {
          case "0.0.0.0" -> "127.0.0.1";
          case "::" -> "::1";
          default -> address.host();
        };
    return new ListenerClient(
        (tls == null ? "http://" : "https://") + new ListenAddress(host, address.port()),
        tls,
        null);
  }

  /**
   * Sends a POST, or a GET if {@code body} is null. Returns when the status is received, before the
   * response body is read.
   */
  public ListenerResponse sendRequest(
      String pathAndQuery, Headers headers, byte @Nullable [] body) {
    return sendRequest(body == null ? "GET" : "POST", pathAndQuery, headers, body);
  }

  ListenerResponse sendRequest(
      String method, String pathAndQuery, Headers headers, byte @Nullable [] body) {
    try {
      HttpURLConnection connection = openConnection(URI.create(baseUrl + pathAndQuery).toURL());
      connection.setRequestMethod(method);
      connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
      connection.setInstanceFollowRedirects(false);
      connection.setRequestProperty("Accept", "*/*");
      headers.forEach(connection::addRequestProperty);
      if (body != null) {
        connection.setDoOutput(true);
        connection.getOutputStream().write(body);
      }
      int status = connection.getResponseCode();
      InputStream responseBody =
          status < 400 ? connection.getInputStream() : connection.getErrorStream();
      return new ListenerResponse(
          this,
          status,
          connection.getContentLengthLong(),
          Objects.requireNonNullElse(responseBody, InputStream.nullInputStream()));
    } catch (IOException exception) {
      throw createConnectionException(exception);
    }
  }

  private HttpURLConnection openConnection(URL url) throws IOException {
    if (connector != null) {
      return connector.openConnection(url, pinnedTls);
    }
    var connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    CertificatePinner.pinCertificate(connection, pinnedTls);
    connection.setReadTimeout(READ_TIMEOUT_MILLIS);
    return connection;
  }

  CommandException createConnectionException(IOException exception) {
    if (exception instanceof SSLException) {
      return CommandException.ofConnectionFailure(
          "TLS to %s failed: %s. The server must use TLS with the configured certificate or, if --url is set, with one that Java trusts for that host name."
              .formatted(baseUrl, CommandException.describeCause(exception)));
    }
    return CommandException.ofConnectionFailure(
        "no response from %s: %s. Is \"belay serve\" running? Specify its configuration with --config, or its address with --url."
            .formatted(baseUrl, CommandException.describeCause(exception)));
  }
}
