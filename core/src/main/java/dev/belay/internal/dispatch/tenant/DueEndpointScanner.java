package dev.belay.internal.dispatch.tenant;

import dev.belay.internal.dispatch.queue.DispatchContext;
import dev.belay.model.QueueId;
import java.util.Optional;

/**
 * Polls the database for endpoints with due deliveries, in case no signal was received for them. It
 * reads one page of queues per second, so its cost does not grow with the number of queues. Queues
 * with no waiting deliveries are not read.
 */
public final class DueEndpointScanner {
  private static final int PAGE_SIZE = 512;

  /**
   * A delivery that became due more recently than this is probably already in its queue's buffer.
   */
  public static final long GRACE_PERIOD_MILLIS = 1_000;

  private final DispatchContext context;
  private final ActiveEndpointRegistry registry;
  private String cursor = QueueId.ENDPOINTS_START;
  private boolean readInFlight;
  private boolean restartRequested;
  private boolean fullScanInProgress;

  DueEndpointScanner(DispatchContext context, ActiveEndpointRegistry registry) {
    this.context = context;
    this.registry = registry;
  }

  /** Scans all pages once without a delay, because this node may have acquired leases. */
  void startFullScan() {
    restartRequested = true;
    scanNextPage();
  }

  void scanNextPage() {
    if (readInFlight || !registry.isServing()) {
      return;
    }
    if (restartRequested) {
      restartRequested = false;
      fullScanInProgress = true;
      cursor = QueueId.ENDPOINTS_START;
    }
    readInFlight = true;
    context.runOnCompletion(
        context.dueTimes().readEarliestDueTimes(cursor, QueueId.ENDPOINTS_END, PAGE_SIZE),
        page -> {
          readInFlight = false;
          page.forEach(this::wakeIfDue);
          cursor = page.size() < PAGE_SIZE ? QueueId.ENDPOINTS_START : page.lastKey();
          fullScanInProgress &= page.size() == PAGE_SIZE;
          if (fullScanInProgress || restartRequested) {
            scanNextPage();
          }
        },
        () -> readInFlight = false);
  }

  private void wakeIfDue(String queueName, long dueAtMillis) {
    long nowMillis = context.loop().millis();
    if (dueAtMillis
        <= (registry.isActiveOnThisNode(queueName) ? nowMillis - GRACE_PERIOD_MILLIS : nowMillis)) {
      Optional.ofNullable(registry.findOrActivate(queueName))
          .ifPresent(endpoint -> endpoint.wakeForOverdueWork(nowMillis));
    }
  }

  /**
   * Reloads the settings of each of a tenant's endpoints that has waiting deliveries, due or not.
   */
  void reloadTenantEndpoints(String tenantId) {
    reloadEndpointsInRange(
        QueueId.getTenantRangeStart(tenantId), QueueId.getTenantRangeEnd(tenantId));
  }

  private void reloadEndpointsInRange(String startName, String endName) {
    context.runOnCompletion(
        context.dueTimes().readEarliestDueTimes(startName, endName, PAGE_SIZE),
        page -> {
          for (String queueName : page.keySet()) {
            Optional.ofNullable(registry.findOrActivate(queueName))
                .ifPresent(registry::requestSettings);
          }
          if (page.size() == PAGE_SIZE) {
            reloadEndpointsInRange(page.lastKey(), endName);
          }
        },
        () -> {});
  }
}
