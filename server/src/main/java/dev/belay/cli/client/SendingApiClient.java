package dev.belay.cli.client;

import static java.util.Objects.requireNonNull;

import dev.belay.http.internal.client.RetryAfterParser;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.server.http.UrlEncoding;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * A client for {@code /api/v1} of Svix or Belay, which retries with backoff and follows no
 * redirect. A request throws {@link SendingApiException} if only it failed, and {@link
 * CommandException} if the server is unusable. Thread-safe.
 */
public final class SendingApiClient implements AutoCloseable {
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration INITIAL_BACKOFF = Duration.ofMillis(250);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(30);
  private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(10);
  private static final int MAX_ATTEMPTS = 8;
  private static final int MAX_RATE_LIMITED_ATTEMPTS = 30;
  private static final int MAX_EXHAUSTED_REQUESTS = 25;
  private static final int MAX_RESPONSE_BYTES = 64 << 20;
  private static final int MAX_DETAIL_LENGTH = 400;
  private static final String PAGE_SIZE = "250";

  private final String serverName;
  private final String baseUrl;
  private final Secret token;
  private final HttpClient httpClient;
  private final Consumer<String> retryListener;
  private final AtomicInteger exhaustedRequestCount = new AtomicInteger();
  private final AtomicReference<Instant> rateLimitEnd = new AtomicReference<>(Instant.now());
  private volatile boolean hasConnected;

  /** {@code retryListener} gets the cause and the delay of each retry, as a sentence. */
  public SendingApiClient(
      String serverName, ListenerClient address, Secret token, Consumer<String> retryListener) {
    this.serverName = serverName;
    this.baseUrl = address.baseUrl();
    this.token = token;
    this.retryListener = retryListener;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofMillis(ListenerClient.CONNECT_TIMEOUT_MILLIS));
    Optional.ofNullable(address.pinnedTls())
        .map(CertificatePinner::createPinnedContext)
        .ifPresent(builder::sslContext);
    httpClient = builder.build();
  }

  public JsonNode get(String path) {
    JsonNode body = sendRequest("GET", path, null);
    if (!body.isObject()) {
      throw createMalformedResponseException(path, "is not a JSON object");
    }
    return body;
  }

  /** Returns the items of a list. Each page is requested when the previous one is consumed. */
  public Iterable<JsonNode> listItems(String path, Map<String, String> query) {
    // A stream's iterator buffers only the page that flatMap is expanding.
    return () ->
        Stream.iterate(
                getPage(path, query, null),
                page -> !page.isMissingNode(),
                page ->
                    page.path("done").asBoolean(false)
                        ? MissingNode.getInstance()
                        : getPage(path, query, page.path("iterator").asString("")))
            .flatMap(page -> page.path("data").valueStream())
            .iterator();
  }

  /** Returns the response's body, or a missing node if it is not JSON. */
  public JsonNode sendRequest(String method, String path, @Nullable JsonNode body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(baseUrl + "/api/v1" + path))
            .header("Authorization", "Bearer " + token.reveal())
            .header("Accept", "application/json");
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .method(method, HttpRequest.BodyPublishers.ofString(body.toString()));
      if (method.equals("POST")) {
        // Makes a retry safe after a lost response.
        request.header("Idempotency-Key", UUID.randomUUID().toString());
      }
    } else {
      request.method(method, HttpRequest.BodyPublishers.noBody());
    }
    try {
      return parseResponse(method + " " + path, sendWithRetries(request.build()));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw CommandException.ofFailure("the request to " + serverName + " was interrupted.");
    }
  }

  @Override
  public void close() {
    httpClient.shutdownNow();
  }

  private JsonNode getPage(String path, Map<String, String> query, @Nullable String iterator) {
    var parameters = new HashMap<>(query);
    parameters.put("limit", PAGE_SIZE);
    if (iterator != null) {
      parameters.put("iterator", iterator);
    }
    JsonNode page = get(UrlEncoding.buildUrl(path, parameters));
    String nextIterator = page.path("iterator").asString("");
    if (!page.path("data").isArray()
        || (!page.path("done").asBoolean(false)
            && (nextIterator.isEmpty() || nextIterator.equals(iterator)))) {
      throw createMalformedResponseException(path, "has no data or no new iterator");
    }
    return page;
  }

  private HttpResponse<byte[]> sendWithRetries(HttpRequest request) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      Thread.sleep(Duration.between(Instant.now(), rateLimitEnd.get()));
      Duration delay = computeBackoff(attempt);
      String cause;
      try {
        HttpResponse<byte[]> response = sendOnce(request);
        hasConnected = true;
        int status = response.statusCode();
        if (!isTransient(status)
            || attempt >= (status == 429 ? MAX_RATE_LIMITED_ATTEMPTS : MAX_ATTEMPTS)) {
          return response;
        }
        cause = "responded " + status;
        delay = findRetryAfter(response).orElse(delay);
        if (status == 429) {
          // The limit applies to the token, so the other threads wait too.
          rateLimitEnd.accumulateAndGet(
              Instant.now().plus(delay), (first, second) -> first.isAfter(second) ? first : second);
        }
      } catch (IOException exception) {
        if (!hasConnected || attempt >= MAX_ATTEMPTS) {
          throw CommandException.ofFailure(
              "no response from %s at %s: %s."
                  .formatted(
                      serverName,
                      baseUrl,
                      Objects.requireNonNullElse(exception.getMessage(), "cannot connect")));
        }
        cause = "did not respond";
      }
      retryListener.accept(
          "%s %s. Retrying in %d s."
              .formatted(serverName, cause, Math.ceilDiv(delay.toMillis(), 1000)));
      Thread.sleep(delay);
    }
  }

  /** {@link HttpRequest#timeout} would not cover the response's body. */
  private HttpResponse<byte[]> sendOnce(HttpRequest request)
      throws IOException, InterruptedException {
    CompletableFuture<HttpResponse<byte[]>> response =
        httpClient.sendAsync(
            request,
            HttpResponse.BodyHandlers.limiting(
                HttpResponse.BodyHandlers.ofByteArray(), MAX_RESPONSE_BYTES));
    try {
      return response.get(REQUEST_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException exception) {
      throw new IOException(requireNonNull(exception.getCause()).getMessage(), exception);
    } catch (TimeoutException exception) {
      response.cancel(true);
      throw new IOException("timeout after " + REQUEST_TIMEOUT.toSeconds() + " s", exception);
    }
  }

  private static boolean isTransient(int status) {
    return status == 429 || (status >= 500 && status != 501);
  }

  private static Duration computeBackoff(int attempt) {
    long millis = Math.min(MAX_BACKOFF.toMillis(), INITIAL_BACKOFF.toMillis() << (attempt - 1));
    return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
  }

  private static Optional<Duration> findRetryAfter(HttpResponse<?> response) {
    return Optional.ofNullable(
            RetryAfterParser.parse(
                response.headers().firstValue("Retry-After").orElse(null),
                response.headers().firstValue("Date").orElse(null),
                Instant.now()))
        .map(delay -> delay.compareTo(MAX_RETRY_AFTER) > 0 ? MAX_RETRY_AFTER : delay);
  }

  private JsonNode parseResponse(String requestLine, HttpResponse<byte[]> response) {
    int status = response.statusCode();
    JsonNode body = parseJson(response.body());
    if (status / 100 == 2) {
      return body;
    }
    if (status == 401) {
      throw CommandException.ofFailure(
          "%s at %s rejected the token. Check the token and the URL."
              .formatted(serverName, baseUrl));
    }
    JsonNode detail = body.path("detail");
    String text =
        (detail.isArray() ? detail.path(0).path("msg") : detail)
            .asString("")
            .replace(token.reveal(), "(token)");
    String message =
        "%s responded %d to %s%s"
            .formatted(
                serverName,
                status,
                requestLine.replaceFirst("\\?.*", ""),
                text.isEmpty() ? "" : ": " + LogSanitizer.sanitize(text, MAX_DETAIL_LENGTH));
    if (status == 429
        || (isTransient(status)
            && exhaustedRequestCount.incrementAndGet() >= MAX_EXHAUSTED_REQUESTS)) {
      throw CommandException.ofFailure("too many retries have failed. " + message);
    }
    throw new SendingApiException(status, message);
  }

  private static JsonNode parseJson(byte[] bytes) {
    try {
      return JsonMapper.shared().readTree(bytes);
    } catch (JacksonException _) {
      return MissingNode.getInstance();
    }
  }

  private SendingApiException createMalformedResponseException(String path, String defect) {
    return new SendingApiException(
        0, "%s's response to GET %s %s".formatted(serverName, path, defect));
  }
}
