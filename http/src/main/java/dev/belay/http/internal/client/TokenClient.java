package dev.belay.http.internal.client;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.OAuth2Settings;
import dev.belay.internal.destination.OAuth2Settings.ClientAuthentication;
import dev.belay.model.Headers;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.EventLoopScheduler;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Requests access tokens. A token server accepts the client's credentials in a Basic header, in the
 * body, or in either. Unless the settings say which, this tries both and remembers which one
 * succeeded. Must be called on the event loop.
 */
final class TokenClient {
  private static final Logger LOG = LoggerFactory.getLogger(TokenClient.class);

  /** A refresh token that the server returned in place of the stored one. */
  private record Replacement(Secret storedToken, Secret newToken) {}

  /** The values of one request that are loaded or computed off the event loop. */
  private record Grant(@Nullable Secret storedToken, Headers secretParameters) {}

  private final OAuth2Settings settings;
  private final Supplier<Route> routeSupplier;
  private final ExchangeRunner exchangeRunner;
  private final EventLoopScheduler loop;
  private boolean prefersBasic;

  /** It is used if storing it has failed. */
  private volatile @Nullable Replacement lastReplacement;

  /** {@code routeSupplier} is called for each request, because the TLS files may have changed. */
  TokenClient(
      OAuth2Settings settings,
      Supplier<Route> routeSupplier,
      ExchangeRunner exchangeRunner,
      EventLoopScheduler loop) {
    this.settings = settings;
    this.routeSupplier = routeSupplier;
    this.exchangeRunner = exchangeRunner;
    this.loop = loop;
    this.prefersBasic =
        settings.clientAuthentication() == ClientAuthentication.BASIC
            || settings.clientAuthentication() == ClientAuthentication.BASIC_OR_BODY;
  }

  void requestToken(Consumer<TokenResult> callback) {
    if (settings.assertion() == null && settings.refreshTokenStore() == null) {
      requestToken(new Grant(null, Headers.NONE), callback);
      return;
    }
    runOffLoop(() -> {
      try {
        Grant grant = createGrant();
        return () -> requestToken(grant, callback);
      } catch (RuntimeException exception) {
        LOG.debug("Could not prepare a token request", exception);
        return () -> callback.accept(new TokenResult.Failure("cannot load the OAuth credentials"));
      }
    });
  }

  private Grant createGrant() {
    Headers parameters = Headers.NONE;
    Secret storedToken =
        settings.refreshTokenStore() == null ? null : settings.refreshTokenStore().loadToken();
    if (storedToken != null) {
      Replacement replacement = lastReplacement;
      Secret token =
          replacement != null && replacement.storedToken().equals(storedToken)
              ? replacement.newToken()
              : storedToken;
      parameters = parameters.with("refresh_token", token.reveal());
    }
    if (settings.assertion() != null) {
      parameters =
          parameters.with(
              "client_assertion",
              settings
                  .assertion()
                  .signToken(settings.clientId(), settings.tokenUrl(), loop.instant()));
    }
    return new Grant(storedToken, parameters);
  }

  private void requestToken(Grant grant, Consumer<TokenResult> callback) {
    sendRequest(
        grant,
        prefersBasic,
        result -> {
          if (settings.clientAuthentication() == ClientAuthentication.BASIC_OR_BODY
              && TokenResponseParser.mayBeClientAuthenticationError(result)) {
            retryWithOtherMethod(grant, result, callback);
          } else {
            finishRequest(grant, result, callback);
          }
        });
  }

  private void retryWithOtherMethod(
      Grant grant, AttemptResult firstResult, Consumer<TokenResult> callback) {
    sendRequest(
        grant,
        !prefersBasic,
        result -> {
          // Of two errors, one that is not about the credentials came from the accepted method.
          boolean isAuthenticated =
              result instanceof AttemptResult.Accepted
                  || (TokenResponseParser.isParameterError(result)
                      && !TokenResponseParser.isParameterError(firstResult));
          if (isAuthenticated) {
            prefersBasic = !prefersBasic;
          }
          finishRequest(grant, isAuthenticated ? result : firstResult, callback);
        });
  }

  /**
   * Stores a new refresh token first, because the server may have revoked the one that was sent.
   */
  private void finishRequest(Grant grant, AttemptResult response, Consumer<TokenResult> callback) {
    TokenResult result = TokenResponseParser.parse(response, settings, grant.secretParameters());
    Secret storedToken = grant.storedToken();
    Secret newToken = storedToken == null ? null : TokenResponseParser.findRefreshToken(response);
    if (storedToken == null || newToken == null || newToken.equals(storedToken)) {
      callback.accept(result);
      return;
    }
    lastReplacement = new Replacement(storedToken, newToken);
    runOffLoop(() -> {
      try {
        requireNonNull(settings.refreshTokenStore()).replaceToken(storedToken, newToken);
      } catch (RuntimeException exception) {
        LOG.warn(
            "Could not store a new refresh token, so it is kept only in memory: cause={}",
            exception.getMessage());
      }
      return () -> callback.accept(result);
    });
  }

  /** {@code work} may block, and returns what to run on the event loop afterwards. */
  private void runOffLoop(Supplier<Runnable> work) {
    Thread.ofVirtual().name("belay-oauth").start(() -> DaemonThreads.tryExecute(loop, work.get()));
  }

  private void sendRequest(Grant grant, boolean usesBasic, Consumer<AttemptResult> callback) {
    Route route = routeSupplier.get();
    // Token requests are rare, so the pool keeps no idle connection.
    exchangeRunner.startExchange(
        new ConnectionPool(route, 0, null, _ -> {}),
        new TokenRequest(settings, route, usesBasic, grant.secretParameters()),
        TokenRequest.TIMEOUT,
        TokenRequest.TIMEOUT.toMillis(),
        callback);
  }
}
