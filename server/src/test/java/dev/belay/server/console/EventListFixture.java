package dev.belay.server.console;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.internal.access.Role;
import dev.belay.server.web.WebApp;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Sends events with chosen labels to the source {@code orders}, and reads the lists' rows. */
final class EventListFixture {
  private static final Pattern EVENT_LINK_PATTERN =
      Pattern.compile("class=\"primary-link truncate\" href=\"/console/events/(\\w+)\"");

  private EventListFixture() {}

  static String createYaml(RecordingHttpServer receiver) {
    return TestConfig.createYaml(receiver, "retry: [1h]")
        .replace(
            "sources:\n",
            "sources:\n  orders: {provider: none, id: /id, type: /type, key: /key, to: [shop]}\n");
  }

  /** Returns Belay's id of the event. {@code text} is only in its body. */
  static String sendEvent(GatewayClient client, String id, String type, String key, String text) {
    String body =
        "{\"id\":\"%s\",\"type\":\"%s\",\"key\":\"%s\",\"text\":\"%s\"}"
            .formatted(id, type, key, text);
    return GatewayClient.sendRequest(
            "POST", client.url() + "/in/orders", body, "Content-Type", "application/json")
        .assertOkAndParseJson()
        .path("id")
        .asString();
  }

  /** Sends {@code count} events of type {@code order.paid}, and returns their ids, newest first. */
  static List<String> sendEvents(GatewayClient client, String idPrefix, int count, String text) {
    return IntStream.range(0, count)
        .mapToObj(
            index -> sendEvent(client, idPrefix + index, "order.paid", idPrefix + index, text))
        .toList()
        .reversed();
  }

  static CookieHttpClient signInWithRole(GatewayClient client, Role role) {
    String token =
        client
            .post("/api-keys", "{\"name\":\"%1$s\",\"role\":\"%1$s\"}".formatted(role))
            .parseJson()
            .path("token")
            .asString();
    return CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, token);
  }

  static List<String> listEventIds(String html) {
    return EVENT_LINK_PATTERN.matcher(html).results().map(match -> match.group(1)).toList();
  }

  /** Returns the first group of the first match of {@code regex}, with ampersands unescaped. */
  static String findUrl(String html, String regex) {
    return Pattern.compile(regex)
        .matcher(html)
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError("No match of " + regex + " in " + html))
        .group(1)
        .replace("&amp;", "&");
  }
}
