package dev.belay.internal.tenant;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.dispatch.Dispatcher;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.model.sending.Endpoint;
import dev.belay.spi.EventLoopScheduler;
import java.util.function.Supplier;

/** The dependencies that the sending services share. */
public record SendingContext(
    TenantStore store,
    Dispatcher dispatcher,
    EventLoopScheduler loop,
    MasterKeyProvider masterKeyProvider,
    Supplier<SendingConfig> config) {
  /**
   * Blocks until this node's queues have applied a committed change to the tenant or its endpoints.
   */
  public void notifyTenantChanged(String tenantId) {
    Futures.await(dispatcher.notifyTenantChanged(tenantId));
  }

  public void signalQueue(Cluster.Signal signal, String queueName) {
    Futures.await(dispatcher.sendSignal(signal, queueName));
  }

  /**
   * Signals the queue of {@code endpoint} to retry now, even if its circuit breaker is open,
   * because a user is waiting for the result.
   */
  public void signalImmediateRetry(Endpoint endpoint) {
    signalQueue(Cluster.Signal.RETRY, endpoint.getQueueName());
  }
}
