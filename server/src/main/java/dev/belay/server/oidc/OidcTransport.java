package dev.belay.server.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import dev.belay.internal.http.BlockingHttpClient;
import dev.belay.internal.http.HttpCall;
import dev.belay.internal.http.HttpCallResponse;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.Headers;
import dev.belay.spi.ProxyServer;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the identity provider through the configured proxy, and follows no redirect.
 * Every method blocks, and throws {@link OidcException} on failure.
 *
 * @param timeout limits a whole request, even if the response keeps arriving
 */
record OidcTransport(Supplier<@Nullable ProxyServer> proxySupplier, Duration timeout) {
  static final int MAX_RESPONSE_BYTES = 1 << 20;

  /** Returns the body of a 200 response to a GET. */
  String downloadText(URI uri) {
    HTTPResponse response = sendRequest(new HTTPRequest(HTTPRequest.Method.GET, uri));
    if (response.getStatusCode() != 200) {
      throw OidcException.ofProviderFailure(
          "%s responded with status %d. Check admin.oidc.issuer."
              .formatted(uri, response.getStatusCode()));
    }
    return response.getBody();
  }

  HTTPResponse sendRequest(HTTPRequest request) {
    request.setAccept("application/json");
    Headers headers =
        Headers.copyOf(
            request.getHeaderMap().entrySet().stream()
                .map(header -> Map.entry(header.getKey(), String.join(", ", header.getValue())))
                .toList());
    HttpCallResponse result =
        sendWithTimeout(
            new HttpCall(
                request.getMethod().toString(),
                request.getURI().toString(),
                headers,
                request.getBody() == null ? null : request.getBody().getBytes(UTF_8)));
    var response = new HTTPResponse(result.status());
    result.headers().forEach(response::setHeader);
    response.setBody(new String(result.body(), UTF_8));
    return response;
  }

  private HttpCallResponse sendWithTimeout(HttpCall call) {
    ProxyServer proxy = proxySupplier.get();
    var client = new BlockingHttpClient(proxy, (int) timeout.toMillis());
    var task = new FutureTask<>(() -> client.sendRequest(call, MAX_RESPONSE_BYTES));
    Thread.ofVirtual().name("belay-oidc-request").start(task);
    String cause;
    try {
      HttpCallResponse response = task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (!response.truncated()) {
        return response;
      }
      cause = "the response is over the limit of " + (MAX_RESPONSE_BYTES >> 20) + " MB";
    } catch (ExecutionException exception) {
      cause = String.valueOf(requireNonNull(exception.getCause()).getMessage());
    } catch (TimeoutException _) {
      cause = "no complete response in " + DurationFormat.format(timeout);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      cause = "the wait was interrupted";
    } finally {
      // Interrupting a virtual thread closes the socket that it is blocked on.
      task.cancel(true);
    }
    throw OidcException.ofProviderFailure(
        "the request to %s failed%s (%s)."
            .formatted(call.url(), proxy == null ? "" : " through the configured proxy", cause));
  }
}
