package dev.belay.spring;

import dev.belay.Belay;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/**
 * Starts delivery after the application's runners have finished, and stops Belay after the web
 * server has completed its last request. Beans, including the connection pool, are destroyed after
 * that.
 */
final class BelayLifecycle implements SmartLifecycle, ApplicationListener<ApplicationReadyEvent> {
  /** Lower phases stop later. The web server's phases are at most 2048 below the default. */
  private static final int PHASE = DEFAULT_PHASE - 4096;

  private final Belay belay;
  private final HandlerMethodScanner handlers;
  private final ApplicationContext context;
  private boolean running;
  private boolean stopped;

  BelayLifecycle(Belay belay, HandlerMethodScanner handlers, ApplicationContext context) {
    this.belay = belay;
    this.handlers = handlers;
    this.context = context;
  }

  @Override
  public synchronized void start() {
    if (stopped) {
      throw new IllegalStateException("Belay cannot be restarted after it has stopped.");
    }
    handlers.methods().forEach(HandlerMethod::validateProxy);
    running = true;
  }

  @Override
  public synchronized void onApplicationEvent(ApplicationReadyEvent event) {
    if (running && context.equals(event.getApplicationContext())) {
      belay.start();
    }
  }

  @Override
  public synchronized void stop() {
    running = false;
    stopped = true;
    belay.close();
  }

  @Override
  public synchronized boolean isRunning() {
    return running;
  }

  /**
   * Returns false, because Spring's test framework would otherwise stop and restart a cached
   * context, and Belay cannot be restarted.
   */
  @Override
  public boolean isPauseable() {
    return false;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}
