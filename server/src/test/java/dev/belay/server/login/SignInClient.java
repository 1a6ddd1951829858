package dev.belay.server.login;

import static dev.belay.testing.Polling.createConditionFactory;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.GatewayClient.Response;
import java.net.HttpCookie;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An HTTP client that keeps its cookies, and has its own address in {@code X-Forwarded-For}. */
final class SignInClient {
  private static final AtomicInteger CLIENT_COUNTER = new AtomicInteger();

  final Map<String, String> cookies = new HashMap<>();
  private final String url;
  private final String forwardedFor;

  SignInClient(String url) {
    this(url, "2001:db8:%x::1".formatted(CLIENT_COUNTER.incrementAndGet()));
  }

  SignInClient(String url, String forwardedFor) {
    this.url = url;
    this.forwardedFor = forwardedFor;
  }

  /** Repeats {@code failingRequest} until it is refused for at least three more seconds. */
  static Response exhaustRateLimit(Callable<Response> failingRequest) {
    return createConditionFactory()
        .pollInterval(Duration.ofMillis(1))
        .until(
            failingRequest,
            response ->
                response.getStatus() == 429
                    && Integer.parseInt(response.getHeader("Retry-After")) > 3);
  }

  Response submitToken(String token) {
    return send("POST", "/console/sign-in", "token=" + URLEncoder.encode(token, UTF_8));
  }

  boolean isSignedIn() {
    return get("/console/session").getStatus() == 204;
  }

  Response get(String path) {
    return send("GET", path, "");
  }

  Response send(String method, String path, String body, String... extraHeaders) {
    String cookieHeader =
        cookies.entrySet().stream().map(Object::toString).collect(Collectors.joining("; "));
    String[] headers =
        Stream.concat(
                Stream.of("Cookie", cookieHeader, "X-Forwarded-For", forwardedFor),
                Stream.of(extraHeaders))
            .toArray(String[]::new);
    Response response = GatewayClient.sendRequest(method, url + path, body, headers);
    for (String header : response.httpResponse().headers().allValues("Set-Cookie")) {
      HttpCookie cookie = HttpCookie.parse(header).getFirst();
      cookies.put(cookie.getName(), cookie.getValue());
    }
    return response;
  }
}
