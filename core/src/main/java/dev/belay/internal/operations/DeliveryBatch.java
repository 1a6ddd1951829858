package dev.belay.internal.operations;

import dev.belay.internal.job.Job;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.operations.BulkActionState;
import dev.belay.internal.store.operations.BulkActionStepWriter;
import dev.belay.model.operations.DeliverySummary;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The deliveries of one step of a bulk action, and the action's progress after that step. */
record DeliveryBatch(List<DeliverySummary> deliveries, BulkActionStepWriter.Progress progress) {
  static DeliveryBatch loadNext(
      EventStore store, BulkActionState action, Set<String> stoppedQueues, Job.Pacing pacing) {
    List<DeliverySummary> candidates =
        store
            .getBulkActionRepository()
            .listNextDeliveries(action, stoppedQueues, pacing.maxItemCount() + 1);
    boolean isLast = candidates.size() <= pacing.maxItemCount();
    List<DeliverySummary> deliveries =
        isLast ? candidates : candidates.subList(0, pacing.maxItemCount());
    long cursor =
        deliveries.isEmpty() ? action.cursor() : deliveries.getLast().id().toDatabaseKey();
    return new DeliveryBatch(
        deliveries, new BulkActionStepWriter.Progress(cursor, isLast, pacing.delayMillis()));
  }

  List<Long> listDatabaseKeys(Predicate<DeliverySummary> filter) {
    return deliveries.stream()
        .filter(filter)
        .map(delivery -> delivery.id().toDatabaseKey())
        .toList();
  }

  List<String> listQueueNames() {
    return deliveries.stream().map(DeliverySummary::destination).distinct().toList();
  }
}
