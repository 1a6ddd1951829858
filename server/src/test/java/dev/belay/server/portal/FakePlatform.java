package dev.belay.server.portal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A platform's dashboard, which embeds portal links. It is on {@code localhost}, which is another
 * site than the portal's {@code 127.0.0.1}.
 */
final class FakePlatform implements AutoCloseable {
  private static final String LOGO =
      "<svg xmlns='http://www.w3.org/2000/svg' width='26' height='26'><circle cx='13' cy='13' r='12' fill='#ffd400'/></svg>";

  /** Resizes a frame as svix-react's {@code AppPortal} does, and records the messages' types. */
  private static final String DASHBOARD =
      """
      <!doctype html><html lang="en"><title>Dashboard</title><body style="font-family:sans-serif"><h1>Dashboard</h1>
      <script>
        const messageTypes = [];
        addEventListener("message", ({ source, data }) => {
          messageTypes.push(data.type);
          const frame = [...document.querySelectorAll("iframe")].find(frame => frame.contentWindow === source);
          if (data.type === "svix.iframe-resizer-height") frame.style.height = data.payload.height + "px";
        });
      </script>
      """;

  private final HttpServer server;
  private final List<String> referers = new CopyOnWriteArrayList<>();
  private volatile String frames = "";

  FakePlatform() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
    server.createContext("/", exchange -> sendResponse(exchange, "text/html", DASHBOARD + frames));
    server.createContext(
        "/logo",
        exchange -> {
          referers.addAll(exchange.getRequestHeaders().getOrDefault("Referer", List.of()));
          sendResponse(exchange, "image/svg+xml", LOGO);
        });
    server.start();
  }

  String getOrigin() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  /** Returns the URL of a page that has one iframe for each of {@code links}. */
  String embedLinks(String... links) {
    frames =
        Stream.of(links)
            .map(link ->
                "<iframe title='Webhooks' allow='clipboard-write' style='display:block;width:100%%;border:0' src='%s'></iframe>"
                    .formatted(link))
            .collect(Collectors.joining());
    return getOrigin() + "/";
  }

  /** Returns the {@code Referer} headers of the requests for images. */
  List<String> getReferers() {
    return List.copyOf(referers);
  }

  private static void sendResponse(HttpExchange exchange, String contentType, String body)
      throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().add("Content-Type", contentType);
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
