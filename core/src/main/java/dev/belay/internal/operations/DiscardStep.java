package dev.belay.internal.operations;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.BulkActionStepWriter;
import java.util.Collection;
import java.util.Set;
import java.util.function.Supplier;

/** Discards the deliveries that an action matches. */
record DiscardStep(
    EventStore store, BulkActionStepWriter writer, Supplier<Set<String>> stoppedQueues)
    implements BulkActionStep {
  @Override
  public Collection<String> run(BulkActionState action, Job.Pacing pacing) {
    DeliveryBatch batch = DeliveryBatch.loadNext(store, action, stoppedQueues.get(), pacing);
    Futures.await(
        writer.discardDeliveries(action, batch.listDatabaseKeys(_ -> true), batch.progress()));
    return batch.listQueueNames();
  }
}
