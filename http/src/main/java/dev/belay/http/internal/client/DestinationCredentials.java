package dev.belay.http.internal.client;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.destination.OAuth2Settings;
import dev.belay.internal.destination.TlsSettings;
import dev.belay.spi.EventLoopScheduler;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The TLS files and the access token of one destination, which all its partitions share. */
final class DestinationCredentials {
  private final HttpReceiver target;
  final @Nullable TlsReloader tlsReloader;
  final @Nullable TokenCache tokenCache;
  long lastUsedAtMillis;

  /** Keeps the TLS files of {@code previous} if {@code tls} is unchanged. */
  DestinationCredentials(
      String name,
      HttpReceiver target,
      @Nullable DestinationCredentials previous,
      ExchangeRunner exchangeRunner,
      EventLoopScheduler loop) {
    this.target = target;
    TlsSettings tls = target.tls();
    if (previous != null && Objects.equals(tls, previous.target.tls())) {
      tlsReloader = previous.tlsReloader;
    } else {
      tlsReloader = tls == null ? null : new TlsReloader(name, tls, loop);
    }
    OAuth2Settings oauth2 = target.oauth2();
    tokenCache =
        oauth2 == null
            ? null
            : new TokenCache(
                name,
                new TokenClient(oauth2, () -> createTokenRoute(oauth2), exchangeRunner, loop),
                loop);
  }

  /** Returns whether {@code newTarget} can use the same files and the same token. */
  boolean isValidFor(HttpReceiver newTarget) {
    return Objects.equals(target.tls(), newTarget.tls())
        && Objects.equals(target.oauth2(), newTarget.oauth2())
        && Route.of(target, target.url(), null, false)
            .equals(Route.of(newTarget, target.url(), null, false))
        && target.url().host().equals(newTarget.url().host())
        && target.url().port() == newTarget.url().port();
  }

  private Route createTokenRoute(OAuth2Settings oauth2) {
    TlsReloader.Contexts contexts = tlsReloader == null ? null : tlsReloader.getContexts();
    return Route.of(
        target, oauth2.tokenUrl(), contexts == null ? null : contexts.tokenServer(), false);
  }
}
