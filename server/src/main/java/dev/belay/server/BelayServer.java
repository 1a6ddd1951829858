package dev.belay.server;

import dev.belay.http.internal.VertxNetwork;
import dev.belay.http.internal.server.IngressServer;
import dev.belay.http.internal.server.ListenException;
import dev.belay.http.internal.tls.ReloadingTlsHandler;
import dev.belay.internal.config.destination.DestinationTypes;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.lifecycle.ShutdownSequence;
import dev.belay.internal.runtime.Engine;
import dev.belay.internal.runtime.EngineMode;
import dev.belay.model.LedgerException;
import dev.belay.server.admin.AdminApi;
import dev.belay.server.admin.MonitoringHandlers;
import dev.belay.server.config.AdminConfig;
import dev.belay.server.config.ListenAddress;
import dev.belay.server.config.ServerConfig;
import dev.belay.server.config.ServerConfigReader;
import dev.belay.server.console.ConsoleRoutes;
import dev.belay.server.http.Authenticator;
import dev.belay.server.http.ClientAddressResolver;
import dev.belay.server.http.Connections;
import dev.belay.server.http.HealthHandler;
import dev.belay.server.http.HttpRouteTable;
import dev.belay.server.http.ReadAuditor;
import dev.belay.server.http.Route;
import dev.belay.server.portal.PortalRoutes;
import dev.belay.server.svix.SendingApi;
import dev.belay.server.web.WebApp;
import dev.belay.spi.TransportContext;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The standalone server: runs the engine with the public and admin listeners, and reloads the
 * configuration file when it changes.
 */
public final class BelayServer implements AutoCloseable {
  private static final Duration REQUEST_DRAIN_TIMEOUT = Duration.ofSeconds(5);
  // The idle timeout of admin connections. It is long because a backup response sends no bytes
  // until the database copy is complete.
  private static final int ADMIN_IDLE_TIMEOUT_SECONDS = 15 * 60;

  private final ShutdownSequence shutdownSequence = new ShutdownSequence();

  private final ServerConfig config;

  private final ListenAddress adminAddress;
  private final HttpRouteTable adminRoutes;
  private final HttpRouteTable publicRoutes;
  private volatile ListenAddress publicAddress;

  /** The configuration that was most recently applied. */
  private volatile ServerConfig currentConfig;

  /** The reason why the server is not ready while it starts or stops, and null in between. */
  private volatile @Nullable String lifecycleUnreadyReason = "Belay is starting";

  /**
   * Starts the server, and returns when both listeners accept requests. If startup fails, stops
   * everything that was started.
   */
  public BelayServer(Path configFile, Map<String, String> env) {
    var fileWatcher = new DebouncedFileWatcher(configFile);
    config = ServerConfigReader.read(configFile, env);
    currentConfig = config;
    publicAddress = config.listen();
    try {
      VertxNetwork network = VertxNetwork.start();
      shutdownSequence.add(network::close);
      var telemetry = new TelemetryBootstrap(env);
      shutdownSequence.add(telemetry::close);

      telemetry.startTracing(config.engine());
      // Create a transport for every destination type, because a reload may add a destination of
      // any type.
      var transports =
          TransportRegistry.create(
              List.of(network.getTransport()),
              DestinationTypes.load().all(),
              new TransportContext(env));
      Engine engine =
          Engine.open(
              new EngineMode.Server(this::getPortalBaseUrl),
              config.engine(),
              transports,
              network.getLoop());
      shutdownSequence.add(engine::close);
      telemetry.registerListeners(engine);
      engine.start();
      Secret token = loadOrCreateAdminToken(config);
      var healthHandler =
          new HealthHandler(
              () -> Optional.ofNullable(lifecycleUnreadyReason).or(engine::findUnreadyReason));
      var authenticator =
          new Authenticator(
              token,
              config.admin().sendToken(),
              engine.getApiKeys(),
              engine.getSending().getPortalTokenService()::findAccess);
      var addressResolver =
          new ClientAddressResolver(() -> currentConfig.engine().trustedProxies());
      adminRoutes = new HttpRouteTable(network.getVertx(), healthHandler, addressResolver);
      addAdminRouteGroups(engine, authenticator, token, telemetry);
      publicRoutes =
          new HttpRouteTable(
                  network.getVertx(), healthHandler.withUnreadyReasonHidden(), addressResolver)
              .addGroup(
                  SendingApi.BASE_PATH,
                  () -> createSendingApi(engine, authenticator, SendingApi.Listener.PUBLIC))
              .addGroup(
                  WebApp.PORTAL.getBasePath(),
                  () ->
                      PortalRoutes.createGroup(
                          engine.getSending(),
                          authenticator,
                          new ReadAuditor(engine.getAuditLog()),
                          () -> currentConfig.engine().outbound().portal()));
      adminAddress = startAdminListener(network, config.admin());
      // Shutdown runs in reverse order. Adding engine::close again here makes the engine drain
      // while the admin listener still serves health checks.
      shutdownSequence.add(engine::close);
      publicAddress = startPublicListener(network, config, engine);
      lifecycleUnreadyReason = null;
      var reloader =
          new ConfigReloader(
              fileWatcher,
              () -> ServerConfigReader.reload(configFile, env, config),
              newConfig -> currentConfig = newConfig,
              config,
              engine);
      shutdownSequence.add(reloader.start()::close);
    } catch (RuntimeException exception) {
      close();
      throw exception;
    }
  }

  /** Returns the public listener's address, with the port that was actually bound. */
  public ListenAddress getAddress() {
    return publicAddress;
  }

  public ListenAddress getAdminAddress() {
    return adminAddress;
  }

  public String getUrl() {
    return (config.tls() == null ? "http://" : "https://") + publicAddress;
  }

  public String getAdminUrl() {
    return (config.admin().tls() == null ? "http://" : "https://") + adminAddress;
  }

  /**
   * Fails the readiness check, completes the open requests, and then waits for the attempts in
   * flight.
   */
  @Override
  public synchronized void close() {
    lifecycleUnreadyReason = "Belay is stopping";
    shutdownSequence.close();
  }

  /** Returns the routes of both listeners, except ingestion and the health checks. */
  public List<Route<?>> listRoutes() {
    return Stream.concat(adminRoutes.listRoutes().stream(), publicRoutes.listRoutes().stream())
        .toList();
  }

  /**
   * Returns the public listener's URL. A wildcard host is replaced with localhost, because a
   * browser cannot connect to a wildcard address.
   */
  private String getPortalBaseUrl() {
    String host =
        Set.of("0.0.0.0", "::").contains(publicAddress.host()) ? "localhost" : publicAddress.host();
    return (config.tls() == null ? "http://" : "https://")
        + new ListenAddress(host, publicAddress.port());
  }

  private void addAdminRouteGroups(
      Engine engine, Authenticator authenticator, Secret adminToken, TelemetryBootstrap telemetry) {

    var monitoringHandlers =
        new MonitoringHandlers(engine.getMonitoring(), telemetry::scrapeMetrics);
    // Created eagerly, unlike the other route groups, because its constructor deletes the partial
    // backup that a crash may have left.
    var adminApi =
        new AdminApi(authenticator, engine, monitoringHandlers, config.engine().database());
    adminRoutes
        .addGroup(
            SendingApi.BASE_PATH,
            () -> createSendingApi(engine, authenticator, SendingApi.Listener.ADMIN))
        .addGroup(
            WebApp.CONSOLE.getBasePath(),
            () -> ConsoleRoutes.createGroup(engine, authenticator, adminToken, () -> currentConfig))
        .addGroup("", () -> adminApi);
  }

  private static SendingApi createSendingApi(
      Engine engine, Authenticator authenticator, SendingApi.Listener listener) {
    return new SendingApi(
        authenticator,
        new ReadAuditor(engine.getAuditLog()),
        engine.getIngress().getMemoryBudget(),
        engine.getSending(),
        listener);
  }

  private ListenAddress startPublicListener(
      VertxNetwork network, ServerConfig config, Engine engine) {
    ListenAddress listenAddress = config.listen();
    try {
      IngressServer ingress =
          network.listen(
              listenAddress.host(),
              listenAddress.port(),
              config.tls(),
              engine.getIngress(),
              publicRoutes);
      shutdownSequence.add(() -> ingress.shutdown(REQUEST_DRAIN_TIMEOUT));
      return new ListenAddress(listenAddress.host(), ingress.getPort());
    } catch (ListenException exception) {
      throw exception.withSetting("listen");
    }
  }

  private ListenAddress startAdminListener(VertxNetwork network, AdminConfig adminConfig) {
    ListenAddress listenAddress = adminConfig.listen();
    var options =
        new HttpServerOptions()
            .setHttp2ClearTextEnabled(false)
            .setIdleTimeout(ADMIN_IDLE_TIMEOUT_SECONDS);
    Handler<HttpConnection> tlsHandler =
        ReloadingTlsHandler.of(network.getVertx(), adminConfig.tls());
    HttpServer server =
        network
            .getVertx()
            .createHttpServer(options)
            .connectionHandler(connection -> {
              tlsHandler.handle(connection);
              Connections.limitShutdownTime(network.getVertx(), connection, REQUEST_DRAIN_TIMEOUT);
            })
            .requestHandler(adminRoutes);
    server
        .listen(listenAddress.port(), listenAddress.host())
        .recover(cause ->
            Future.failedFuture(
                new ListenException(listenAddress.host(), listenAddress.port(), cause)
                    .withSetting("admin.listen")))
        .await();
    shutdownSequence.add(() -> server.shutdown(REQUEST_DRAIN_TIMEOUT).await());
    return new ListenAddress(listenAddress.host(), server.actualPort());
  }

  private static Secret loadOrCreateAdminToken(ServerConfig config) {
    try {
      Secret token = config.admin().token();
      return token != null
          ? token
          : AdminTokenFile.readOrCreateToken(
              config.engine().database().findDirectory().orElseThrow());
    } catch (IOException exception) {
      throw new LedgerException(
          "Cannot read or create the admin token in the data directory: " + exception, exception);
    }
  }
}
