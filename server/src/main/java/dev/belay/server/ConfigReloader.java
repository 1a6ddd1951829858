package dev.belay.server;

import dev.belay.config.ConfigException;
import dev.belay.internal.runtime.Engine;
import dev.belay.server.config.ServerConfig;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls the configuration file, and applies it when it has changed and is valid. */
final class ConfigReloader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
  private static final long POLL_INTERVAL_MILLIS = 200;

  /**
   * The number of polls between retries of a failed reload. A retry can succeed without a change to
   * the file, for example when a missing certificate is created.
   */
  private static final int POLLS_PER_RETRY = 25;

  private static final Map<String, Function<ServerConfig, @Nullable Object>>
      RESTART_REQUIRED_SETTINGS =
          Map.of(
              "tls",
              ServerConfig::tls,
              "admin.tls",
              config -> config.admin().tls(),
              "listen",
              ServerConfig::listen,
              "admin.listen",
              config -> config.admin().listen(),
              "admin.token",
              config -> config.admin().token(),
              "admin.send-token",
              config -> config.admin().sendToken(),
              "database",
              config -> config.engine().database(),
              "monitoring",
              config -> config.engine().monitoring().enabled());

  private final DebouncedFileWatcher fileWatcher;
  private final Supplier<ServerConfig> configReader;
  private final Consumer<ServerConfig> reloadListener;
  private final ServerConfig startupConfig;
  private final Engine engine;
  private final CountDownLatch closeLatch = new CountDownLatch(1);
  private List<String> reloadErrors = List.of();
  private int pollsSinceReload;

  ConfigReloader(
      DebouncedFileWatcher fileWatcher,
      Supplier<ServerConfig> configReader,
      Consumer<ServerConfig> reloadListener,
      ServerConfig startupConfig,
      Engine engine) {
    this.fileWatcher = fileWatcher;
    this.configReader = configReader;
    this.reloadListener = reloadListener;
    this.startupConfig = startupConfig;
    this.engine = engine;
  }

  ConfigReloader start() {
    Thread.ofPlatform().name("belay-reload").daemon().start(this::pollUntilClosed);
    return this;
  }

  /** Stops polling, after waiting for any reload in progress. */
  @Override
  public synchronized void close() {
    closeLatch.countDown();
  }

  private void pollUntilClosed() {
    try {
      while (!closeLatch.await(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
        reloadIfChangedOrRetryDue();
      }
    } catch (InterruptedException exception) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void reloadIfChangedOrRetryDue() {
    if (closeLatch.getCount() == 0) {
      return;
    }
    boolean hasChanged = fileWatcher.pollForChange();
    boolean isRetryDue = !reloadErrors.isEmpty() && ++pollsSinceReload >= POLLS_PER_RETRY;
    if (!hasChanged && !isRetryDue) {
      return;
    }
    pollsSinceReload = 0;
    if (fileWatcher.isStableContentEmpty()) {
      reportFailure(
          List.of("The configuration file is empty, missing or unreadable."), hasChanged, null);
      return;
    }
    try {
      ServerConfig newConfig = configReader.get();
      if (fileWatcher.confirmUnchangedOrReset()) {
        applyConfig(newConfig);
      }
    } catch (ConfigException exception) {
      reportFailure(exception.getErrors(), hasChanged, null);
    } catch (RuntimeException exception) {
      reportFailure(
          List.of("The configuration could not be applied. See the log for the cause."),
          hasChanged,
          exception);
    }
  }

  /**
   * Publishes the first of {@code newErrors} as the reload error. Logs all of them, unless the file
   * is unchanged and they equal the previous errors.
   */
  private void reportFailure(
      List<String> newErrors, boolean fileChanged, @Nullable Throwable cause) {
    if (fileChanged || !newErrors.equals(reloadErrors)) {
      newErrors.forEach(LOG::error);
      LOG.error(
          "The changed configuration is invalid. The previous configuration remains active.",
          cause);
    }
    reloadErrors = newErrors;
    String suffix =
        newErrors.size() == 1 ? "" : " The log lists %d more.".formatted(newErrors.size() - 1);
    engine.getMonitoring().setReloadError(newErrors.getFirst() + suffix);
  }

  private void applyConfig(ServerConfig newConfig) {
    engine.reconfigure(newConfig.engine());
    reloadListener.accept(newConfig);
    reloadErrors = List.of();
    engine.getMonitoring().setReloadError(null);
    RESTART_REQUIRED_SETTINGS.forEach((key, getter) -> {
      if (!Objects.equals(getter.apply(startupConfig), getter.apply(newConfig))) {
        LOG.warn("{} has changed, which takes effect only after a restart.", key);
      }
    });
    LOG.info(
        "Reloaded the configuration. Sources: {}. Destinations: {}.",
        newConfig.engine().sources().keySet(),
        newConfig.engine().destinations().keySet());
  }
}
