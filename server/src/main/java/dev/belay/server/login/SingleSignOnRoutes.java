package dev.belay.server.login;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import dev.belay.server.config.OidcConfig;
import dev.belay.server.http.BlockingExecutor;
import dev.belay.server.http.ErrorType;
import dev.belay.server.http.HttpStatusException;
import dev.belay.server.web.PageRouteGroup;
import dev.belay.spi.ProxyServer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The routes of single sign-on. They follow the current {@code admin.oidc}, and load no OpenID
 * Connect class while it is not set.
 */
public final class SingleSignOnRoutes {
  public static final String START_PATH = "/console/sign-in/oidc";
  public static final String CALLBACK_PATH = START_PATH + "/callback";

  private static final int MAX_CONCURRENCY = 8;
  private static final int MAX_PENDING_REQUESTS = 32;

  private final OperatorLoginProvider loginProvider;
  private final Supplier<@Nullable ProxyServer> proxySupplier;
  private @Nullable SingleSignOnPages pages;

  public SingleSignOnRoutes(
      OperatorLoginProvider loginProvider, Supplier<@Nullable ProxyServer> proxySupplier) {
    this.loginProvider = loginProvider;
    this.proxySupplier = proxySupplier;
  }

  /** The routes have their own executor, so that a slow provider delays no other page. */
  public void addTo(PageRouteGroup group) {
    var executor = new BlockingExecutor("oidc", MAX_CONCURRENCY, MAX_PENDING_REQUESTS);
    group.addPublicRoute(POST, START_PATH, executor, request -> loadPages().startSignIn(request));
    group.addPublicRoute(
        GET, CALLBACK_PATH, executor, request -> loadPages().completeSignIn(request));
  }

  private synchronized SingleSignOnPages loadPages() {
    OidcConfig config = loginProvider.findOidcConfig();
    if (config == null) {
      throw new HttpStatusException(
          ErrorType.NOT_FOUND, "Single sign-on is not available, because admin.oidc is not set.");
    }
    if (pages == null || !pages.hasConfig(config)) {
      pages = new SingleSignOnPages(loginProvider, config, proxySupplier);
    }
    return pages;
  }
}
