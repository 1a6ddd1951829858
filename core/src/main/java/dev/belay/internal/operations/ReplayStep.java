package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.BulkActionStepWriter;
import dev.belay.model.operations.DeliveryState;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reopens the deliveries that a replay matches. Unless the replay is a rerun, it skips each
 * delivery that a transactional handler has applied and whose state is delivered. An applied
 * delivery in any other state is reopened, so that it can be recorded as delivered.
 */
record ReplayStep(
    EventStore store,
    BulkActionStepWriter writer,
    ReplayPrechecker prechecker,
    Supplier<RoutingSnapshot> routing,
    Supplier<Set<String>> stoppedQueues)
    implements BulkActionStep {
  @Override
  public Collection<String> run(BulkActionState action, Job.Pacing pacing) {
    DeliveryBatch batch = DeliveryBatch.loadNext(store, action, stoppedQueues.get(), pacing);
    RoutingSnapshot currentRouting = routing.get();
    ReplayPrechecker.PrecheckResult precheckResult =
        prechecker.checkStaleAndAppliedDeliveries(batch.deliveries(), currentRouting);
    List<Long> deliveryKeys =
        batch.listDatabaseKeys(delivery ->
            action.definition().reruns()
                || delivery.state() != DeliveryState.DELIVERED
                || !precheckResult.appliedDeliveryKeys().contains(delivery.id().toDatabaseKey()));
    Futures.await(
        writer.replayDeliveries(
            action,
            deliveryKeys,
            precheckResult.versionsByDeliveryKey(),
            currentRouting::mayBeOrdered,
            batch.progress()));
    return batch.listQueueNames();
  }
}
