package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.attempt.DeliveryPolicy;
import dev.belay.internal.dispatch.queue.DeliveryQueue;
import dev.belay.internal.dispatch.queue.DispatchContext;
import dev.belay.internal.dispatch.queue.MaxAgeSweeper;
import dev.belay.internal.store.cluster.Lease;
import dev.belay.spi.Destination;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A tenant's endpoint while it has work: its delivery queue and its cached settings. */
public final class ActiveEndpoint {
  /** No attempt starts with settings older than this, which bounds the effect of a lost signal. */
  private static final long SETTINGS_TTL_MILLIS = 5_000;

  private static final long IDLE_TIMEOUT_MILLIS = 60_000;

  final String queueName;
  final TenantUsage tenant;

  /** How many further endpoints this one counts as, because of the size of its credentials. */
  int extraWeight;

  private final ActiveEndpointRegistry registry;
  private final DispatchContext context;
  private @Nullable DeliveryQueue queue;

  /** Null until the settings are loaded, and while the endpoint is disabled or deleted. */
  private @Nullable Destination destination;

  private long settingsLoadedAtMillis;
  private long settingsVersion = -1;
  private long lastActivityAtMillis;
  private long lastWakeAtMillis;

  /** A lower bound on the time at which the oldest waiting delivery was queued. */
  private long oldestQueuedAtMillis = Long.MIN_VALUE;

  private EventLoopScheduler.TimerHandle maintenanceTimer = () -> {};
  private boolean evicted;

  ActiveEndpoint(
      String queueName,
      TenantUsage tenant,
      ActiveEndpointRegistry registry,
      DispatchContext context) {
    this.queueName = queueName;
    this.tenant = tenant;
    this.registry = registry;
    this.context = context;
    this.lastActivityAtMillis = context.loop().millis();
    scheduleMaintenance();
  }

  /** Returns whether no attempt is in flight or waiting to be recorded. */
  boolean isIdle() {
    return queue == null || queue.isIdle();
  }

  /** Returns whether the queue has no work left, and no rate limit that an eviction would reset. */
  boolean isDrained() {
    return queue != null
        && queue.isServing()
        && queue.isIdleUntil(Long.MAX_VALUE)
        && queue.getPolicy().destination().rate() == null;
  }

  boolean isEvicted() {
    return evicted;
  }

  Duration getTimeout() {
    return queue == null ? Duration.ZERO : queue.getPolicy().destination().timeout();
  }

  /**
   * Records activity and returns the queue. If the queue is not serving, starts loading the
   * settings and returns null.
   */
  public @Nullable DeliveryQueue getQueueOrLoadSettings() {
    lastActivityAtMillis = context.loop().millis();
    if (queue != null && queue.isServing()) {
      return queue;
    }
    registry.requestSettings(this);
    return null;
  }

  /**
   * Wakes the queue for overdue deliveries. A queue with attempts in flight has probably buffered
   * those deliveries already, so it is woken at most once per {@code SETTINGS_TTL_MILLIS}.
   */
  void wakeForOverdueWork(long nowMillis) {
    if (isIdle() || Math.abs(nowMillis - lastWakeAtMillis) >= SETTINGS_TTL_MILLIS) {
      lastWakeAtMillis = nowMillis;
      Optional.ofNullable(getQueueOrLoadSettings()).ifPresent(DeliveryQueue::wake);
    }
  }

  void startAndClaimJobs() {
    if (queue != null) {
      queue.startAndClaimJobs();
    }
  }

  /**
   * Returns whether the settings are within their TTL. Reloads them at half the TTL, so that a busy
   * queue need not wait.
   */
  boolean checkSettingsTtlAndReload(long nowMillis) {
    long ageMillis =
        settingsVersion == registry.getSettingsVersion(tenant)
            ? Math.abs(nowMillis - settingsLoadedAtMillis)
            : Long.MAX_VALUE;
    if (ageMillis > SETTINGS_TTL_MILLIS / 2) {
      registry.requestSettings(this);
    }
    return ageMillis <= SETTINGS_TTL_MILLIS;
  }

  /**
   * Applies loaded settings. {@code loadedDestination} is null if the endpoint is disabled or
   * deleted.
   */
  void updateSettings(
      @Nullable Destination loadedDestination, long requestedAtMillis, long version) {
    // The tenant has changed or enabled the endpoint, so there is no need to wait for the next
    // probe.
    boolean isTargetChanged =
        loadedDestination != null
            && (destination == null || !hasSameTarget(loadedDestination, destination));
    destination = loadedDestination;
    settingsLoadedAtMillis = requestedAtMillis;
    settingsVersion = version;
    if (isTargetChanged && queue != null) {
      queue.stop();
      queue.cancelBackoffAndRetry();
    }
    reconcileQueue();
  }

  private static boolean hasSameTarget(Destination first, Destination second) {
    return first.target().equals(second.target());
  }

  /** Starts or stops the queue to match the current settings, pauses and lease. */
  void reconcileQueue() {
    Lease lease = registry.findUsableLease(tenant);
    if (destination != null && lease != null) {
      var policy = new DeliveryPolicy(destination, registry.getPauses(queueName));
      if (queue == null) {
        queue = new DeliveryQueue(context, new EndpointQuota(registry.pools, this), policy, lease);
      }
      queue.start(policy, lease);
    } else if (queue != null) {
      queue.stop();
    }
  }

  void markEvicted() {
    evicted = true;
    maintenanceTimer.cancel();
    if (queue != null) {
      queue.stop();
    }
  }

  /**
   * The delay is jittered, so that queues created together do not all query the database together.
   */
  private void scheduleMaintenance() {
    long intervalMillis =
        queue == null
            ? 1_000
            : Math.max(1_000, MaxAgeSweeper.computeIntervalMillis(queue.getPolicy()));
    long delayMillis =
        Math.round(intervalMillis * (0.5 + context.jitterSource().getAsDouble() / 2));
    maintenanceTimer = context.loop().schedule(delayMillis, this::runMaintenance);
  }

  private void runMaintenance() {
    long nowMillis = context.loop().millis();
    if (Math.abs(nowMillis - lastActivityAtMillis) >= IDLE_TIMEOUT_MILLIS
        && (queue == null || queue.isIdleUntil(nowMillis + IDLE_TIMEOUT_MILLIS))) {
      registry.evict(this);
    } else if (queue != null
        && queue.hasWaitingDeliveries()
        && oldestQueuedAtMillis <= queue.getPolicy().computeMaxAgeCutoffMillis(nowMillis)) {
      expireDeliveries(queue, nowMillis);
    } else {
      scheduleMaintenance();
    }
  }

  /**
   * Expires the deliveries that have exceeded max-age. Caches when the oldest delivery was queued,
   * so that a long backlog is not read again until that delivery exceeds max-age.
   */
  private void expireDeliveries(DeliveryQueue activeQueue, long nowMillis) {
    Runnable reschedule =
        () -> {
          if (!evicted) {
            scheduleMaintenance();
          }
        };
    context.runOnCompletion(
        context.dueTimes().readOldestQueuedAt(queueName),
        queuedAtMillis -> {
          oldestQueuedAtMillis = Math.min(queuedAtMillis, nowMillis);
          if (!evicted
              && queuedAtMillis <= activeQueue.getPolicy().computeMaxAgeCutoffMillis(nowMillis)) {
            activeQueue.getMaxAgeSweeper().sweep(nowMillis);
          }
          reschedule.run();
        },
        reschedule);
  }
}
