package dev.belay.http.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.http.RawHttpSocket;
import dev.belay.internal.config.ConfigReader;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.spi.Destination;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardingTest extends TransportTestBase {
  private static final Headers PROVIDER_HEADERS =
      Headers.of(
          "Content-Type", "application/json",
          "User-Agent", "GitHub-Hookshot",
          "X-GitHub-Event", "push",
          "X-Other", "1");

  private RawHttpSocket.RawMessage deliver(
      String urlQuery, String settings, String method, String query) throws IOException {
    String yaml =
        "destinations: {app: {url: '%s%s', %s}}".formatted(getReceiverUrl(), urlQuery, settings);
    Destination destination =
        ConfigReader.read(yaml, Path.of("belay.yaml"), Map.of()).destinations().get("app");
    var payload = new Payload(method, query, PROVIDER_HEADERS, new byte[0]);
    var _ =
        transport.send(
            destination, new Message(DELIVERY_ID, createEvent(null, null, payload), 1, 0, false));
    return acceptConnection().readMessage();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST", "PUT", "PATCH", "DELETE"})
  void queryIsForwardedUnchangedForEveryMethod(String method) throws IOException {
    String query = "url=git%40git.example.test%3Ateam%2Fapp.git&b=L'Isle+x";

    assertThat(deliver("", "", method, query).startLine())
        .isEqualTo(method + " /hook?" + query + " HTTP/1.1");
  }

  @Test
  void destinationParametersOverrideSenderParameters() throws IOException {
    String query =
        "tenant=b&id=7&t%65nant=c&tenant[]=d&tenant&x=1;tenant=e&TENANT=g&tenant[x]=h&tenants=f";

    assertThat(deliver("?tenant=a", "", "POST", query).startLine())
        .isEqualTo("POST /hook?tenant=a&id=7&tenants=f HTTP/1.1");
  }

  @Test
  void senderCannotOverrideNestedParameterButCanAddSibling() throws IOException {
    assertThat(deliver("?f%5Ba%5D=1", "", "POST", "f=2&f[a]=3&f[a][x]=4&f[b]=5").startLine())
        .isEqualTo("POST /hook?f%5Ba%5D=1&f[b]=5 HTTP/1.1");
  }

  @Test
  void forwardQueryFalseOmitsQuery() throws IOException {
    assertThat(deliver("?a=1", "forward-query: false", "GET", "id=7").startLine())
        .isEqualTo("GET /hook?a=1 HTTP/1.1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "all | GitHub-Hookshot | push | 1",
        "none | Belay | |",
        "[] | Belay | |",
        "[x-github-*] | Belay | push |",
        "[X-OTHER, User-Agent] | GitHub-Hookshot | | 1"
      })
  void forwardHeadersSelectsProviderHeaders(
      String setting, String userAgent, String eventType, String otherHeader) throws IOException {
    RawHttpSocket.RawMessage request = deliver("", "forward-headers: " + setting, "POST", null);

    assertThat(request.headers().getAll("User-Agent")).containsExactly(userAgent);
    assertThat(request.getHeader("X-GitHub-Event")).isEqualTo(eventType);
    assertThat(request.getHeader("X-Other")).isEqualTo(otherHeader);
    assertThat(request.getHeader("Content-Type")).isEqualTo("application/json");
    assertThat(request.getHeader("belay-attempt")).isEqualTo("1");
  }

  @Test
  void invalidHeaderPatternIsConfigurationError() {
    assertThatThrownBy(() -> deliver("", "forward-headers: 'X-A, X-B'", "POST", null))
        .hasMessageContainingAll("forward-headers", "all, none, or a list");
  }
}
