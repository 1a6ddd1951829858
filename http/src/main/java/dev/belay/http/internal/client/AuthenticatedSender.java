package dev.belay.http.internal.client;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.RewrittenHttpTarget;
import dev.belay.internal.text.DurationFormat;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.AttemptResult.Unreachable;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the attempts of destinations and endpoints that have {@code tls} or {@code oauth2}. Must be
 * called on the event loop.
 */
final class AuthenticatedSender {
  /** Credentials outlive connections, so that a quiet destination keeps its token. */
  private static final Duration MAX_IDLE_TIME = Duration.ofDays(1);

  /**
   * An estimate for an endpoint's parsed certificates and TLS context, times its share of the heap.
   */
  private static final long HEAP_BYTES_PER_ENDPOINT = 256 << 10;

  /** The configuration keys in an error, and the fields that a tenant knows in their place. */
  private static final Map<String, String> FIELDS_BY_KEY =
      Map.of(
          "oauth2.token-url",
          "tokenUrl",
          "oauth2.client-id",
          "clientId",
          "oauth2.client-secret",
          "clientSecret",
          "oauth2.scopes",
          "scopes",
          "oauth2.audience",
          "extraParams");

  private final DeliverySender deliverySender;
  private final ExchangeRunner exchangeRunner;
  private final EventLoopScheduler loop;
  private final Map<String, DestinationCredentials> credentialsByDestination = new HashMap<>();
  private final Map<String, DestinationCredentials> credentialsByEndpoint =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterAccess(MAX_IDLE_TIME)
          .maximumSize(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ENDPOINT)
          .<String, DestinationCredentials>build()
          .asMap();
  private final Set<Attempt> waitingAttempts = new HashSet<>();

  AuthenticatedSender(
      DeliverySender deliverySender, ExchangeRunner exchangeRunner, EventLoopScheduler loop) {
    this.deliverySender = deliverySender;
    this.exchangeRunner = exchangeRunner;
    this.loop = loop;
  }

  /** {@code configuredTarget} is the destination's target before any script changed it. */
  void send(
      Destination destination,
      HttpReceiver configuredTarget,
      Message message,
      Consumer<AttemptResult> callback) {
    String name = destination.getConfiguredName();
    Map<String, DestinationCredentials> credentialsByName =
        destination.queueId().isEndpoint() ? credentialsByEndpoint : credentialsByDestination;
    DestinationCredentials credentials = credentialsByName.get(name);
    if (credentials == null || !credentials.isValidFor(configuredTarget)) {
      removeIdleCredentials();
      credentials =
          new DestinationCredentials(name, configuredTarget, credentials, exchangeRunner, loop);
      credentialsByName.put(name, credentials);
    }
    credentials.lastUsedAtMillis = loop.getMonotonicMillis();
    new Attempt(destination, credentials, message, callback).start();
  }

  /** Runs whenever an entry is added, so that deleted destinations do not accumulate. */
  private void removeIdleCredentials() {
    long cutoffMillis = loop.getMonotonicMillis() - MAX_IDLE_TIME.toMillis();
    credentialsByDestination.values().removeIf(entry -> entry.lastUsedAtMillis < cutoffMillis);
  }

  /** Ends the attempts that are waiting for files or for a token. */
  void abortWaitingAttempts() {
    List.copyOf(waitingAttempts)
        .forEach(
            attempt -> attempt.failWhileWaiting(new Unreachable(ExchangeRunner.SHUTDOWN_MESSAGE)));
  }

  /** One attempt, with one timeout for the files, the token, the request and the resend. */
  private final class Attempt {
    private final Destination destination;
    private final Message message;
    private final Consumer<AttemptResult> callback;
    private final @Nullable TlsReloader tlsReloader;
    private final @Nullable TokenCache tokenCache;
    private final long deadlineMillis;
    private final Runnable tlsWaiter = this::onTlsLoaded;
    private final Consumer<TokenResult> tokenWaiter = this::onTokenResult;
    private EventLoopScheduler.TimerHandle waitTimer = () -> {};
    private @Nullable TlsContext tlsContext;
    private boolean isResend;

    Attempt(
        Destination destination,
        DestinationCredentials credentials,
        Message message,
        Consumer<AttemptResult> callback) {
      this.destination = destination;
      this.message = message;
      this.callback = callback;
      this.tlsReloader = credentials.tlsReloader;
      // A script that chose another origin, or set its own credentials, has removed oauth2.
      this.tokenCache =
          destination.target() instanceof RewrittenHttpTarget rewritten
                  && (rewritten.addressPolicy() != null || rewritten.target().oauth2() == null)
              ? null
              : credentials.tokenCache;
      this.deadlineMillis = loop.getMonotonicMillis() + destination.timeout().toMillis();
    }

    void start() {
      startWaiting();
      if (tlsReloader == null) {
        acquireToken();
      } else {
        tlsReloader.runWhenLoaded(tlsWaiter);
      }
    }

    private void onTlsLoaded() {
      TlsReloader.Contexts contexts = requireNonNull(tlsReloader).getContexts();
      if (contexts == null) {
        failWhileWaiting(Unreachable.ofOutage(tlsReloader.getError()));
        return;
      }
      tlsContext =
          RewrittenHttpTarget.isOtherOrigin(destination.target())
              ? contexts.otherOrigin()
              : contexts.receiver();
      acquireToken();
    }

    private void acquireToken() {
      if (tokenCache == null) {
        sendRequest(Headers.NONE, callback);
      } else {
        tokenCache.acquireToken(tokenWaiter);
      }
    }

    private void onTokenResult(TokenResult tokenResult) {
      switch (tokenResult) {
        case TokenResult.Failure(String cause) -> failWhileWaiting(Unreachable.ofOutage(cause));
        case TokenResult.Token token ->
            sendRequest(
                Headers.of("Authorization", "Bearer " + token.value().reveal()),
                result -> onResponse(token, result));
      }
    }

    private void sendRequest(Headers tokenHeaders, Consumer<AttemptResult> onResult) {
      stopWaiting();
      deliverySender.send(
          destination, message, tlsContext, tokenHeaders, getRemainingMillis(), onResult);
    }

    private void onResponse(TokenResult.Token token, AttemptResult result) {
      TokenCache cache = requireNonNull(tokenCache);
      boolean isUnauthorized =
          result instanceof AttemptResult.HttpError error && error.status() == 401;
      if (isUnauthorized && !isResend && cache.canReplaceToken(token)) {
        isResend = true;
        startWaiting();
        cache.replaceToken(token, tokenWaiter);
        return;
      }
      if (isUnauthorized && isResend) {
        cache.recordRejectedReplacement();
      }
      callback.accept(result);
    }

    private long getRemainingMillis() {
      return Math.max(0, deadlineMillis - loop.getMonotonicMillis());
    }

    private void startWaiting() {
      waitingAttempts.add(this);
      waitTimer = loop.schedule(getRemainingMillis(), this::onWaitTimeout);
    }

    private void stopWaiting() {
      waitingAttempts.remove(this);
      waitTimer.cancel();
    }

    private void onWaitTimeout() {
      String phase =
          tlsReloader != null && tlsContext == null
              ? "reading the files of tls"
              : "waiting for a token from oauth2.token-url";
      failWhileWaiting(
          Unreachable.ofOutage(
              "timed out after "
                  + DurationFormat.format(destination.timeout())
                  + " while "
                  + phase));
    }

    private void failWhileWaiting(Unreachable failure) {
      stopWaiting();
      if (tlsReloader != null) {
        tlsReloader.cancelWait(tlsWaiter);
      }
      if (tokenCache != null) {
        tokenCache.cancelWait(tokenWaiter);
      }
      callback.accept(destination.queueId().isEndpoint() ? convertForTenant(failure) : failure);
    }

    /** Only the operator's faults are outages for a tenant, which never disable its endpoint. */
    private static Unreachable convertForTenant(Unreachable failure) {
      String cause = failure.cause();
      for (Map.Entry<String, String> field : FIELDS_BY_KEY.entrySet()) {
        cause = cause.replace(field.getKey(), field.getValue());
      }
      return new Unreachable(cause);
    }
  }
}
